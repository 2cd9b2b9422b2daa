// An agent as a conversation. It is read from the agent's turns and tool calls, which are nodes like any other.
import {
  type AgentReply,
  type AskedCall,
  callIdsOf,
  charLimitOf,
  sizeOfResult,
  type TurnAction,
} from '@reweave/engine';
import type { ApiContext } from '../context.ts';
import { paginate, type Slice } from '../lists/paging.ts';
import type { Loops } from '../loaders/loops.ts';
import { loadNodes } from '../loaders/nodes.ts';
import type { NodeRecord } from '../records.ts';
import { builder } from './builder.ts';
import { connectionOf, pageArguments } from './connection.ts';
import { RunNode } from './refs.ts';

interface ConversationRecord {
  agent: NodeRecord;
  turnIds: string[];
}

interface TurnRecord {
  node: NodeRecord;
  conversation: ConversationRecord;
}

interface CallRecord extends TurnRecord {
  asked: AskedCall;
  /** Absent if it was refused, and until it is opened. */
  call?: NodeRecord;
}

const turnIdsOf = ({ items }: Loops, id: string): string[] => (items.get(id) ?? []).map((item) => item.id);

/** The node, and if it is an agent or a turn, all that has run for it. A tool may be an agent too. */
function idsWithin(loops: Loops, id: string): string[] {
  const inside = id.endsWith(']') ? (loops.inner.get(id) ?? []).filter((other) => other.startsWith(`${id}/`)) : [];
  return [id, ...[...inside, ...turnIdsOf(loops, id)].flatMap((other) => idsWithin(loops, other))];
}

async function within(node: NodeRecord | undefined, context: ApiContext): Promise<NodeRecord[]> {
  return node ? loadNodes(node.runId, idsWithin(await context.loaders.loops.load(node.runId), node.id), context) : [];
}

const sum = (nodes: NodeRecord[], field: 'costUsd' | 'tokens'): number =>
  nodes.reduce((total, node) => total + node[field], 0);

function costFields<Shape>(
  ref: PothosSchemaTypes.ObjectRef<typeof builder.$inferSchemaTypes, Shape>,
  nodeOf: (record: Shape) => NodeRecord | undefined,
  what: string,
): void {
  builder.objectFields(ref as PothosSchemaTypes.ObjectRef<typeof builder.$inferSchemaTypes, unknown>, (t) => {
    const nodes = (record: unknown, context: ApiContext): Promise<NodeRecord[]> =>
      within(nodeOf(record as Shape), context);
    return {
      costUsd: t.float({
        description: `What ${what} cost.`,
        resolve: async (record, _, context) => sum(await nodes(record, context), 'costUsd'),
      }),
      costKnown: t.boolean({
        description: 'Whether that is whole: false if a model has no price.',
        resolve: async (record, _, context) => (await nodes(record, context)).every(({ costKnown }) => costKnown),
      }),
      tokens: t.float({
        description: `The tokens of ${what}.`,
        resolve: async (record, _, context) => sum(await nodes(record, context), 'tokens'),
      }),
    };
  });
}

const replyOf = ({ output }: NodeRecord): AgentReply | undefined =>
  (output as unknown as AgentReply | null) ?? undefined;

async function callsOf(turn: TurnRecord, context: ApiContext): Promise<CallRecord[]> {
  const reply = replyOf(turn.node);
  if (!reply) return [];
  const ids = callIdsOf(turn.node.id, reply);
  const opened = await loadNodes(
    turn.node.runId,
    ids.flatMap((id) => id ?? []),
    context,
  );
  const byId = new Map(opened.map((node) => [node.id, node]));
  return reply.calls.map((asked, index) => ({ ...turn, asked, call: byId.get(ids[index] ?? '') }));
}

async function sentCharsOf({ node, call, conversation }: CallRecord, context: ApiContext): Promise<number | null> {
  const [latest] = await loadNodes(node.runId, conversation.turnIds.slice(-1), context);
  const limit = charLimitOf((latest?.spec.method.action as TurnAction | undefined)?.cuts, node.turn ?? 0);
  return call && sizeOfResult(call.toolError === null ? call : { error: call.toolError }) > limit ? limit : null;
}

const ToolCall = builder.objectRef<CallRecord>('ToolCall').implement({
  description: 'A call that a model asked for.',
  fields: (t) => ({
    name: t.string({ description: 'The tool, by the name that the model used.', resolve: ({ asked }) => asked.name }),
    tool: t.string({
      nullable: true,
      description: 'The skill, or `server/tool`. Null if the call was refused.',
      resolve: ({ asked }) => asked.tool,
    }),
    arguments: t.field({
      type: 'JSON',
      nullable: true,
      description: 'As the model gave them. Text, if they were not JSON.',
      resolve: ({ asked }) => asked.arguments,
    }),
    edits: t.field({
      type: 'JSON',
      nullable: true,
      description: 'The arguments that an approver changed.',
      resolve: ({ call }) => call?.edits,
    }),
    result: t.field({
      type: 'JSON',
      nullable: true,
      description: 'Its output, once it has one.',
      resolve: ({ call }) => call?.output,
    }),
    error: t.string({
      nullable: true,
      description: 'What the model got in place of a result: why the call was refused or rejected, or how it failed.',
      resolve: ({ asked, call }) => asked.refusal ?? call?.toolError,
    }),
    condensedTo: t.int({
      nullable: true,
      description: 'How many characters of its result the model is now sent, if that has been condensed.',
      resolve: (record, _, context) => sentCharsOf(record, context),
    }),
    node: t.field({
      type: RunNode,
      nullable: true,
      description: 'Its step, with its status, attempts and escalation. Null if the call was refused, and ran nothing.',
      resolve: ({ call }) => call,
    }),
  }),
});
costFields(ToolCall, ({ call }) => call, 'the models that its tool asked');

const Turn = builder.objectRef<TurnRecord>('Turn').implement({
  description: "One reply of an agent's model, and the calls that it asked for.",
  fields: (t) => ({
    number: t.int({ description: 'From 1.', resolve: ({ node }) => node.turn ?? 0 }),
    remark: t.string({
      nullable: true,
      description: 'What the model was told before it replied, such as why its last answer was rejected.',
      resolve: ({ node }) => node.remark,
    }),
    model: t.string({
      nullable: true,
      description: 'The model that replied. Null until one has, and if a person did in its place.',
      resolve: ({ node }) => replyOf(node)?.model || null,
    }),
    text: t.string({
      nullable: true,
      description: 'What the model said. Null until it has replied. With no `calls`, this is an answer.',
      resolve: ({ node }) => replyOf(node)?.text,
    }),
    calls: t.field({
      type: [ToolCall],
      description: "In the model's order. They run side by side.",
      resolve: (turn, _, context) => callsOf(turn, context),
    }),
    node: t.expose('node', {
      type: RunNode,
      description: "Its step, with its status, attempts and its model's own cost.",
    }),
  }),
});
costFields(Turn, ({ node }) => node, 'this turn and its calls');

/** The numbers of the turns in a slice. */
function numbersIn(count: number, { above = [0], below = [Infinity], direction, take }: Slice): { number: number }[] {
  const all = Array.from({ length: count }, (_, at) => ({ number: at + 1 }));
  const between = all.filter(({ number }) => number > Number(above[0]) && number < Number(below[0]));
  return (direction === 'asc' ? between : between.reverse()).slice(0, take);
}

const Conversation = builder.objectRef<ConversationRecord>('Conversation').implement({
  description: 'What an agent has said and done.',
  fields: (t) => ({
    prompt: t.string({
      nullable: true,
      description: 'As its first turn sent it. Null if that turn has not been sent in this run.',
      resolve: async ({ agent, turnIds }, _, context) =>
        (await loadNodes(agent.runId, turnIds.slice(0, 1), context))[0]?.attempts.findLast(({ prompt }) => prompt)
          ?.prompt,
    }),
    turns: t.field({
      type: connectionOf(Turn),
      description: "Oldest first. A turn's cursor is its number.",
      args: pageArguments,
      resolve: (conversation, args, context) => {
        const { agent, turnIds } = conversation;
        return paginate(args, context.settings.limits, {
          order: { number: 'number' },
          oldestFirst: true,
          read: async (slice) => numbersIn(turnIds.length, slice),
          count: async () => turnIds.length,
          view: async ({ number }: { number: number }) => {
            const [node] = await loadNodes(agent.runId, turnIds.slice(number - 1, number), context);
            return { node: node as NodeRecord, conversation };
          },
        });
      },
    }),
  }),
});
costFields(Conversation, ({ agent }) => agent, 'all its turns, calls and checks');

builder.objectField(RunNode, 'conversation', (t) =>
  t.field({
    type: Conversation,
    nullable: true,
    description: 'Null unless its `kind` is `agent`.',
    resolve: async (agent, _, { loaders }) =>
      agent.kind === 'agent' ? { agent, turnIds: turnIdsOf(await loaders.loops.load(agent.runId), agent.id) } : null,
  }),
);
