import type { AgentAction, AgentReply, Conversation, Json, JsonObject, OfferedTool, TurnAction } from '@reweave/engine';
import { McpError } from '../../mcp/failures.ts';
import type { ModelRequest } from '../../providers/models.ts';
import { withoutAbsent } from '../../values/json-values.ts';
import { fileOf } from '../context.ts';
import { answerIn, askForStep, describeRequest } from '../llm/ask.ts';
import { requestOf } from '../llm.ts';
import type { Answer, Prepared, Step } from '../step.ts';
import { judgeCall, serverTools, skillTools } from './tools.ts';
import { transcriptOf } from './transcript.ts';

/** How the conversation begins. What is wrong with an answer comes later, as a remark. */
function openingOf(agent: AgentAction, step: Step): ModelRequest {
  const job = { ...step.job, feedback: undefined, rejected: undefined };
  return requestOf({ ...agent, type: 'llm' }, { ...step, job });
}

/** What a person approves of an agent as a whole. */
export function describeAgent(agent: AgentAction, step: Step): JsonObject {
  return { ...describeRequest(openingOf(agent, step)), tools: agent.tools };
}

function finalIn(text: string, step: Step): Partial<AgentReply> {
  const read = answerIn(text, step);
  if ('failure' in read) return { failure: read.failure };
  return { answer: read.output === text ? undefined : (read.output as Json), unreadable: read.unreadable };
}

/** One model call of an agent. Its output is a `Reply`. */
export function prepareTurn({ models, cuts }: TurnAction, step: Step): Prepared {
  const conversation = step.job.conversation as Conversation;
  const { agent, schema, turn } = conversation;
  const { skills } = fileOf(step.assignment, step.job);
  const { mcp, settings } = step.services;
  // The schema is only stated in the prompt: with structured output, many models can no longer call a tool.
  const answering = { ...step, schema };
  const opening = openingOf(agent, answering);
  const own = skillTools(agent, skills);

  async function reply(listed: OfferedTool[], signal: AbortSignal): Promise<Answer> {
    const offered = [...own, ...listed];
    const tools = offered.map(({ tool, ...spec }) => spec);
    const request = { ...opening, models, tools, transcript: transcriptOf(conversation, cuts) };
    const said = await askForStep(request, step, signal);
    if ('failure' in said) return said;
    const output: AgentReply = {
      ...said,
      calls: said.calls.map((call) => judgeCall(call, offered, settings.limits)),
      ...(said.calls.length === 0 && finalIn(said.text, answering)),
      serverTools: turn === 1 && listed.length > 0 ? listed : undefined,
    };
    return { output: withoutAbsent(output) };
  }

  return {
    describe: () => ({
      ...describeRequest(opening),
      tuning: [agent.maxTokens ?? null, agent.temperature ?? null],
      tools: [...agent.tools, ...own],
      transcript: transcriptOf(conversation, []),
    }),
    async start({ signal }): Promise<Answer> {
      try {
        return await reply(
          turn === 1 ? await serverTools(agent, skills, mcp, signal) : (conversation.serverTools ?? []),
          signal,
        );
      } catch (error) {
        if (error instanceof McpError) return { failure: error.failure };
        throw error;
      }
    },
  };
}
