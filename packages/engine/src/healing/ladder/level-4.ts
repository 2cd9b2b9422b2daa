import { hasMoney } from '../../core/budget.ts';
import { consumersOf, isDone, needsOf, nodeNamed, nodeOf } from '../../core/graph.ts';
import type { RunState } from '../../core/state.ts';
import { isPerformed, type JointAction } from '../../model/action.ts';
import { localNameOf } from '../../model/ids.ts';
import { callsModels, isRepeatable } from '../../model/method.ts';
import { inOrder, reach } from '../../model/traverse.ts';
import { named } from '../../model/words.ts';
import type { NodeSpec } from '../../model/workflow.ts';
import { GraphEdit } from '../mutations/graph-edit.ts';
import { allowedModelsOf } from './models.ts';
import { alternatives, drop, repairOf } from './remedies.ts';
import type { Offers, Situation } from './situation.ts';

const BUFFERS_COST = 2;
const MERGE_COST = 1;

/** The node that this one cannot agree with: one that it waits for in vain, or a model that keeps rejecting its answers. */
function counterpartOf({ state, node, climb }: Situation): string | undefined {
  const { diagnosis, failure, accuser, blames } = climb;
  if (diagnosis.decomposition === 'TOPOLOGY') return nodeNamed(state, node, failure.blockedOn)?.spec.id;
  if (accuser === undefined || blames < 2) return undefined;
  return [node, nodeOf(state, accuser)].every(({ spec }) => spec.method.action.type === 'llm') ? accuser : undefined;
}

/** In a coordination failure: the nodes on the way from this one to its counterpart, both included, in order. */
export function cycleOf(situation: Situation): NodeSpec[] | undefined {
  const { state, node } = situation;
  const last = counterpartOf(situation);
  // A draft stands beside the node that it is of, so both must be in one graph.
  if (last === undefined || nodeOf(state, last).parent !== node.parent) return undefined;
  const { id } = node.spec;
  const isBeyond = (other: string): boolean =>
    other === id || (node.output === undefined && isDone(state.nodes.get(other)));
  const upstream = new Set(reach([last], (other) => (isBeyond(other) ? [] : needsOf(state, other))));
  const between = reach([id], (other) => [...consumersOf(state, other)].filter((consumer) => upstream.has(consumer)));
  return inOrder([...between].map((other) => nodeOf(state, other).spec));
}

function isConditional(spec: Pick<NodeSpec, 'if' | 'needsAny'>): boolean {
  return spec.if !== undefined || spec.needsAny !== undefined;
}

/** A draft of each node on the cycle, so that the first can start from a draft of the last. */
function buffers(state: RunState, owner: string, cycle: NodeSpec[]): GraphEdit {
  const edit = new GraphEdit(state);
  const drafts = new Map<string, string>();
  const drafted = (id: string): string => drafts.get(id) ?? id;
  for (const spec of cycle) {
    const { method, env, timeoutMs, schema, approve, alternatives, split, merge, dropped } = spec;
    const id = edit.freeId(spec.id, 'draft');
    const work = {
      method,
      with: spec.with,
      env,
      timeoutMs,
      schema,
      approve,
      alternatives,
      split,
      merge,
      dropped,
      default: spec.default,
    };
    const inputs = { needs: spec.needs.map(drafted), addedNeeds: spec.addedNeeds?.map(drafted) };
    edit.add(
      { id, role: { type: 'draft', of: owner }, standsFor: spec.id, ...work, ...inputs },
      `Added a draft of ${named(spec.id)}.`,
    );
    drafts.set(spec.id, id);
  }
  return edit.connect(drafted(cycle.at(-1)?.id ?? owner), owner);
}

/** One model call for both nodes. Each keeps its id and its gate, and takes its share of the answer. */
function merge(state: RunState, owner: string, cycle: NodeSpec[]): GraphEdit | undefined {
  const tasks: JointAction['tasks'] = cycle.flatMap(({ id, method, schema, approve, ...spec }) =>
    method.action.type === 'llm' && !approve && !isConditional(spec)
      ? [{ id: localNameOf(id), llm: method.action, with: { ...method.with, ...spec.with }, schema }]
      : [],
  );
  const isShared = (model: string): boolean => cycle.every((spec) => allowedModelsOf(state, spec).includes(model));
  const models = [...new Set(tasks.flatMap(({ llm }) => llm.models))].filter(isShared);
  if (cycle.length !== 2 || tasks.length !== 2 || models.length === 0) return undefined;
  const edit = new GraphEdit(state);
  const from = edit.freeId(owner, 'joint');
  const needs = [...new Set(cycle.flatMap((spec) => spec.needs))].filter((need) => need !== owner);
  const action: JointAction = { type: 'joint', models, tasks };
  edit.add(
    { id: from, role: { type: 'joint', of: owner }, needs, method: { action } },
    `Merged ${named(tasks.map(({ id }) => id))} into one call.`,
  );
  for (const { id, needs: own } of cycle) {
    const method = { action: { type: 'pick', from: localNameOf(from), key: localNameOf(id) } } as const;
    edit.replace(
      id,
      { method, needs: [...own, from], restatement: undefined },
      `${named(id)} takes its share of that answer.`,
    );
  }
  return edit;
}

/** Level 4 makes the graph match who really needs to talk to whom. Buffers isolate failures, so they go first. */
export function* fixTopology(situation: Situation): Offers {
  const { state, node } = situation;
  const { id, role } = node.spec;
  const cycle = role ? undefined : cycleOf(situation);
  if (!cycle) return 'No nodes wait on each other or keep invalidating each other, so the topology is not at fault.';
  const covers = cycle.map((spec) => spec.id);
  const undraftable = cycle.find(
    ({ method, parts, role, ...spec }) =>
      !isRepeatable(method) || !isPerformed(method.action) || method.pivot || parts || role || isConditional(spec),
  );
  const calls = cycle.filter(({ method }) => callsModels(method.action)).length;
  const merged = merge(state, id, cycle);
  const isAffordable = calls === 0 || hasMoney(state.head, BUFFERS_COST * calls - 1);
  const evidence = [
    `${named(covers)} need each other.`,
    undraftable
      ? `Buffers are ruled out: ${named(undraftable.id)} is not safe to run as a draft unless it is declared \`idempotent\`.`
      : `Buffers would cost ${BUFFERS_COST}x these nodes${isAffordable ? '' : ', which is more than the budget has left'}.`,
    merged
      ? `A merge would cost ${MERGE_COST}x, but ties their failures together.`
      : `A merge would cost ${MERGE_COST}x, but only two LLM nodes that share a model can be merged.`,
  ];
  const terms = { level: 4, covers, evidence } as const;
  if (!undraftable && isAffordable) {
    yield repairOf(buffers(state, id, cycle), {
      ...terms,
      strategy: 'BUFFERS',
      key: `buffers:${covers.at(-1)}`,
      expectedCost: BUFFERS_COST,
    });
  }
  if (merged) yield repairOf(merged, { ...terms, strategy: 'MERGE', key: 'merge', expectedCost: MERGE_COST });
  yield* alternatives(situation, 4, 'ALTERNATIVE_SKILL');
  yield* drop(situation, 4, 'SIMPLIFY');
  return evidence.join(' ');
}
