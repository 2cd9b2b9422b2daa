// The tools that an agent offers its model, and what becomes of the calls that the model asks for.
import {
  type AgentAction,
  type AskedCall,
  fingerprint,
  isJsonObject,
  type OfferedTool,
  type Skill,
  serverToolOf,
  type ToolCall,
} from '@reweave/engine';
import { clip, messageOf, quote } from '../../files/wording.ts';
import type { McpServers } from '../../mcp/index.ts';
import { schemaComplaint, schemaFault } from '../../values/json-schema.ts';
import { checkNesting, type ValueLimits, withoutAbsent } from '../../values/json-values.ts';
import { withDefaults } from '../../values/schema/defaults.ts';

/** The shortest limit of any provider. */
const LONGEST_NAME = 64;

/** A name that every provider takes. Where respelling loses more than punctuation, a digest keeps it apart from others. */
export function legalName(name: string): string {
  const spelled = name.replace(/[^\w-]/g, '_').replace(/^(?=[\d-])/, '_');
  if (spelled.length <= LONGEST_NAME && /^[ -~]+$/.test(name)) return spelled;
  return `${spelled.slice(0, LONGEST_NAME - 7)}_${fingerprint(name).slice(0, 6)}`;
}

function listedSkills({ tools }: AgentAction, skills: Skill[]): Skill[] {
  return tools.flatMap((entry) => skills.find(({ name }) => name === entry) ?? []);
}

export function skillTools(agent: AgentAction, skills: Skill[]): OfferedTool[] {
  return listedSkills(agent, skills).map(({ name, description, method }) =>
    withoutAbsent({
      name: legalName(name),
      description,
      input: { type: 'object', properties: {}, ...method.input },
      tool: name,
    }),
  );
}

/**
 * Asks the servers for their tools. `server/*` leaves out one that a listed skill wraps, as the model could otherwise go
 * around that skill's approval and undo. It rejects with an `McpError`.
 */
export async function serverTools(
  agent: AgentAction,
  skills: Skill[],
  servers: McpServers,
  signal: AbortSignal,
): Promise<OfferedTool[]> {
  const wrapped = listedSkills(agent, skills).flatMap(({ method: { action } }) =>
    action.type === 'mcp' ? `${action.server}/${action.tool}` : [],
  );
  const lists = await Promise.all(
    agent.tools
      .flatMap((entry) => serverToolOf(entry) ?? [])
      .map(async ({ server, tool }) => {
        const listed = tool === '*' ? await servers.tools(server, signal) : [await servers.tool(server, tool, signal)];
        return listed
          .map(({ name, description, input }) => withoutAbsent({ name, description, input, tool: `${server}/${name}` }))
          .filter((one) => tool !== '*' || !wrapped.includes(one.tool));
      }),
  );
  const distinct = [...new Map(lists.flat().map((one) => [one.tool, one])).values()];
  return withUniqueNames(distinct, skillTools(agent, skills));
}

/** Each keeps its own name if no other has it, and otherwise gets its server's in front. */
function withUniqueNames(tools: OfferedTool[], others: OfferedTool[]): OfferedTool[] {
  const uses = new Map<string, number>();
  for (const { name } of [...tools, ...others]) uses.set(legalName(name), (uses.get(legalName(name)) ?? 0) + 1);
  return tools.map((one) => {
    if (uses.get(legalName(one.name)) === 1) return { ...one, name: legalName(one.name) };
    let name = legalName(one.tool);
    for (let count = 2; uses.has(name); count += 1) name = legalName(`${one.tool}_${count}`);
    uses.set(name, 0);
    return { ...one, name };
  });
}

function refusalOf({ name, arguments: given, unreadable }: ToolCall, offered: OfferedTool[]): string | undefined {
  const input = offered.find((tool) => tool.name === name)?.input;
  if (input === undefined)
    return `There is no tool ${quote(name)}. The tools are: ${clip(offered.map((tool) => tool.name).join(', '), 2000)}.`;
  if (unreadable !== undefined) return `The arguments could not be read, so nothing was run: ${unreadable}`;
  if (!isJsonObject(given)) return 'The arguments must be a JSON object, so nothing was run.';
  // A server's schema that cannot be read here is left to that server.
  const complaint = schemaFault(input) ? undefined : schemaComplaint(input, withDefaults(input, given), 'arguments');
  return complaint && `The arguments do not fit the tool's schema, so nothing was run: ${complaint}.`;
}

/** The call with the tool that it is to run, or with the reason why it runs nothing. */
export function judgeCall(call: ToolCall, offered: OfferedTool[], limits: ValueLimits): AskedCall {
  try {
    // They are stored this deep in the turn's output.
    checkNesting([[[call.arguments]]], 'The arguments', limits);
  } catch (error) {
    return { ...call, arguments: {}, refusal: messageOf(error) };
  }
  const refusal = refusalOf(call, offered);
  return refusal ? { ...call, refusal } : { ...call, tool: offered.find(({ name }) => name === call.name)?.tool };
}
