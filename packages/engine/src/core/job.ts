import { turnIdOf } from '../model/agent.ts';
import { localNameOf, ownerIdOf } from '../model/ids.ts';
import type { Job, Scope } from '../model/job.ts';
import type { Json } from '../model/json.ts';
import { copyValue, shallowCopy } from '../model/lazy-fields.ts';
import { callArgumentsOf, conversationOf } from './conversation.ts';
import { nodeOf, parentOf } from './graph.ts';
import type { Instance } from './instance.ts';
import { isPassedOver } from './phase.ts';
import type { RunState } from './state.ts';

export function keyOf({ spec, generation, keySource }: Instance): string {
  return `${keySource?.nodeId ?? spec.id}#${generation}`;
}

type Context = Pick<Job, keyof Scope | 'file' | 'needs' | 'skipped' | 'previous' | 'lists' | 'arguments'>;

/** Every key is there from the start, because Node is many times slower to copy an object if the copy gains one. */
const OUTERMOST: Context = {
  needs: {},
  skipped: undefined,
  file: undefined,
  input: undefined,
  item: undefined,
  index: undefined,
  round: undefined,
  previous: undefined,
  lists: undefined,
  arguments: undefined,
};

/** Adds the outputs of these instances, under the names that templates know them by. */
export function withNeeds<T extends Pick<Job, 'needs' | 'skipped'>>(state: RunState, context: T, ids: string[]): T {
  const needs = shallowCopy(context.needs);
  let { skipped } = context;
  for (const id of ids) {
    const node = nodeOf(state, id);
    const { spec, phase } = node;
    const name = localNameOf(spec.standsFor ?? spec.id);
    copyValue(node, 'output', needs, name);
    if (phase.type === 'Skipped' && phase.why !== 'dropped') skipped = [...(skipped ?? []), name];
    else if (skipped?.includes(name)) skipped = skipped.filter((other) => other !== name);
  }
  return { ...context, needs, skipped };
}

/** What an instance has from its place in the run: from its parent, and as an item or a round. */
function contextAround(state: RunState, node: Instance): Context {
  const parent = parentOf(state, node);
  if (!parent) return OUTERMOST;
  const { input: _, ...own } = node.scope ?? {};
  const context = { ...contextWithin(state, parent), ...own };
  if (node.origin === 'toolCall') return { ...context, arguments: callArgumentsOf(state, node) };
  if (node.origin !== 'round') return context;
  return { ...context, previous: state.nodes.get(`${parent.spec.id}[${(own.round ?? 0) - 1}]`)?.output ?? null };
}

/** What the nodes inside an instance have from it. Those of another file have only their input. */
export function contextWithin(state: RunState, parent: Instance): Context {
  const { action } = parent.spec.method;
  if (action.type === 'workflow') return { ...OUTERMOST, file: action.name, input: parent.scope?.input };
  const context = withNeeds(state, contextAround(state, parent), parent.spec.needs);
  if (action.type !== 'each' || typeof action.items !== 'string') return context;
  return { ...context, lists: [...(context.lists ?? []), action.items] };
}

/** A turn renders its agent's prompt, in its agent's context and as of one moment, so that every turn has the same. */
function turnJobOf(state: RunState, node: Instance): Job {
  const agent = parentOf(state, node) as Instance;
  const { id, with: given, method } = agent.spec;
  return {
    ...jobOf(state, agent),
    node: { ...node.spec, with: given, method: { ...node.spec.method, with: method.with, input: method.input } },
    attempt: Math.max(node.tries, 1),
    key: keyOf(node),
    now: agent.grant?.shownAt ?? state.nodes.get(turnIdOf(id, 1))?.attempts[0]?.startedAt,
    feedback: undefined,
    rejected: undefined,
    conversation: conversationOf(state, agent, node),
  };
}

/** The instance's present work, on the outputs that its needs have now. */
export function jobOf(state: RunState, node: Instance): Job {
  if (node.origin === 'turn') return turnJobOf(state, node);
  const { spec } = node;
  const outputOf = (id: string): Json => nodeOf(state, id).output ?? null;
  // A part that was split again gathers its own parts, so that the first node joins all the leaves at once.
  const leavesOf = (id: string): Json[] => (nodeOf(state, id).spec.parts ? (outputOf(id) as Json[]) : [outputOf(id)]);
  const needs = spec.parts ? spec.needs.filter((id) => !spec.parts?.includes(id)) : spec.needs;
  const context = withNeeds(state, contextAround(state, nodeOf(state, ownerIdOf(spec.id))), needs);
  return {
    node: spec,
    needs: context.needs,
    skipped: context.skipped,
    file: context.file,
    input: context.input,
    item: context.item,
    index: context.index,
    round: context.round,
    previous: context.previous,
    lists: context.lists,
    // A helper is a skill that the agent need not list, so what a model gave the call does not reach it.
    arguments: node.origin === 'repair' ? undefined : context.arguments,
    addedNeeds: spec.addedNeeds?.map((id) => localNameOf(nodeOf(state, id).spec.standsFor ?? id)) ?? [],
    edits: node.grant?.edits,
    attempt: Math.max(node.tries, 1),
    key: keyOf(node),
    keyRunId: node.keySource?.runId,
    draft: isDraft(state, node),
    feedback: node.feedback,
    rejected: node.repeatsItself ? undefined : node.rejected,
    parts: spec.parts?.filter((id) => !isPassedOver(nodeOf(state, id))).flatMap(leavesOf),
    conversation: undefined,
    now: undefined,
  };
}

/** The job less all that depends on its tries and its approval, which is what two pieces of work are compared by. */
export function plainJobOf(state: RunState, node: Instance): Job {
  return { ...jobOf(state, node), feedback: undefined, rejected: undefined, edits: undefined };
}

/** The job without its `with`, for a template such as `if`, which must render even where `with` would not. */
export function withoutArguments(job: Job): Job {
  return {
    ...job,
    node: { ...job.node, with: undefined, method: { ...job.node.method, with: undefined } },
    edits: undefined,
  };
}

function isDraft(state: RunState, { spec: { role } }: Instance): boolean {
  return role?.type === 'draft' || (role?.type === 'part' && isDraft(state, nodeOf(state, role.of)));
}
