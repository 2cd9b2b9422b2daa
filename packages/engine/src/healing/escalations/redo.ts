import { fileOf, nodeOf } from '../../core/graph.ts';
import type { InputOf } from '../../core/inputs.ts';
import { type Instance, isWritten } from '../../core/instance.ts';
import { hasStarted, withdraw } from '../../core/invalidate.ts';
import type { Turn } from '../../core/turn.ts';
import { ReweaveError } from '../../model/errors.ts';
import { definitionIdOf } from '../../model/ids.ts';
import { stringifyJson } from '../../model/json.ts';
import type { Escalation } from '../../model/records/escalation.ts';
import { named } from '../../model/words.ts';
import type { NodeSpec } from '../../model/workflow.ts';
import { withHelpers } from '../mutations/apply.ts';
import { mutate } from '../mutations/log.ts';
import { causeOfEscalation, choose } from './choose.ts';
import { resolveEscalation } from './resolve.ts';
import { type Revision, revisionOf } from './revision.ts';

/** What its idempotency key stands for. A new timeout or schema leaves the work, and so the key, as it is. */
function workOf({ state }: Turn, { id, method, with: given, env }: NodeSpec): string {
  const { vars = {} } = fileOf(state, id);
  const text = stringifyJson([method.action, method.with, method.env, given, env]);
  return text + stringifyJson(Object.entries(vars).filter(([name]) => text.includes(name)));
}

function redefine(turn: Turn, { workflow, changed }: Revision, escalation: Escalation, by: string): void {
  const { state } = turn;
  const definitions = new Set(changed.map(({ spec }) => definitionIdOf(spec.id)));
  const isToCome = (node: Instance): boolean =>
    isWritten(node) && !hasStarted(node) && definitions.has(definitionIdOf(node.spec.id));
  const renewed = new Set([...changed, ...[...state.nodes.values()].filter(isToCome)]);
  const former = changed.map((node) => ({
    node,
    spec: node.spec,
    work: workOf(turn, node.spec),
    helpers: withHelpers(state, [node.spec.id]).filter((member) => member !== node),
  }));
  turn.emit('RunRedefined', { workflow, nodeIds: [...renewed].map(({ spec }) => spec.id), by });
  const asked = nodeOf(state, escalation.nodeId);
  for (const { node, spec, work, helpers } of former) {
    if (helpers.length === 0 && workOf(turn, node.spec) === work) continue;
    withdraw(turn, helpers, 'The node that it worked for has a new definition.');
    const summary = `Gave ${named(spec.id)} its definition in the current file.`;
    const change = { summary, before: [spec, ...helpers.map((helper) => helper.spec)], after: [node.spec] };
    const terms = {
      level: 5,
      strategy: 'DECISION',
      expectedCost: 1,
      proposedBy: by,
      decisionId: escalation.id,
    } as const;
    mutate(turn, asked, { type: 'REPLACE_NODE', ...change }, causeOfEscalation(asked, escalation), terms);
  }
}

/** All are decided before anything starts, so that nothing is rebuilt on an output that is about to be redone too. */
export function redo(turn: Turn, { escalationIds, by, groups, aliases, note, current }: InputOf<'redo'>): void {
  const { state } = turn;
  const decision = { by, groups, aliases, note, action: 'RETRY' } as const;
  const escalations = escalationIds.map((id) => choose(state, id, decision).escalation);
  const revision = revisionOf(
    state,
    current,
    escalations.map(({ nodeId }) => nodeId),
  );
  if (revision.obstacle)
    throw new ReweaveError('CONFLICT', `This run cannot go on with the current file. ${revision.obstacle}`);
  // One retry closes the escalations of what was built on its node.
  for (const { id } of escalations)
    if (state.escalations.get(id)?.status === 'OPEN')
      resolveEscalation(turn, { type: 'resolve', escalationId: id, decision });
  if (escalations[0] && revision.changed.length > 0) redefine(turn, revision, escalations[0], by);
}
