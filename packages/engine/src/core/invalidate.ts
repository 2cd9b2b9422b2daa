import { hasChildren } from '../model/action.ts';
import { ownerIdOf } from '../model/ids.ts';
import { isReversible } from '../model/method.ts';
import { standingEffects } from '../model/records/effect.ts';
import { named } from '../model/words.ts';
import { follows, isAgent } from './conversation.ts';
import type { NodeEvents } from './events.ts';
import { childrenOf, consumersOf, descendantsOf, nodeOf, parentOf } from './graph.ts';
import type { Instance } from './instance.ts';
import { plainJobOf } from './job.ts';
import { flightOf, isDormant, resumeOf, waitOf } from './phase.ts';
import { lastingKeyOf } from './request-key.ts';
import type { RunState } from './state.ts';
import type { Turn } from './turn.ts';

/** What becomes of an instance when an output that it was built on is made void. */
type Consequence =
  /** It is undone and redone. */
  | 'redo'
  /** It is undone, and redone if its parent opens it again. */
  | 'suspend'
  /** It is an item or inside one, and stands if its parent still wants it and its work turns out to be the same. */
  | 'reconsider'
  /** The output is one of its children's, so it forms its own anew. */
  | 'reopen';

export function hasStarted(node: Instance): boolean {
  if (isDormant(node)) return false;
  const isInLine = node.phase.type === 'Blocked' || node.phase.type === 'Ready';
  return !isInLine || node.tries > 0 || resumeOf(node) !== 'action' || node.grant !== undefined;
}

/**
 * What follows from the instance being redone, with all inside it, or only from its output being replaced. Another try
 * of an agent goes on with its conversation, so there the inside stays unless the caller says otherwise.
 */
function consequencesOf(state: RunState, origin: Instance, withInside = !isAgent(origin)): Map<Instance, Consequence> {
  const impacts = new Map<Instance, Consequence>();
  const enter = (parent: Instance, impact: Consequence): void => {
    const isEach = parent.spec.method.action.type === 'each';
    for (const child of childrenOf(state, parent)) {
      impacts.set(child, isEach ? 'reconsider' : impact);
      enter(child, isEach ? 'reconsider' : impact);
    }
  };
  const voided = new Set([origin]);
  for (const descendant of withInside ? descendantsOf(state, origin) : []) impacts.set(descendant, 'suspend');
  for (const node of voided) {
    if (node.output === undefined) continue;
    for (const consumer of [...consumersOf(state, node.spec.id)].map((id) => nodeOf(state, id))) {
      if (!hasStarted(consumer) || (impacts.get(consumer) ?? 'reopen') !== 'reopen') continue;
      impacts.set(consumer, 'redo');
      enter(consumer, 'suspend');
      voided.add(consumer);
    }
    const parent = parentOf(state, node);
    if (!parent || impacts.has(parent)) continue;
    const isLater = ({ spec }: Instance): boolean => {
      const other = nodeOf(state, ownerIdOf(spec.id));
      return follows(other, node) || (other.scope?.round ?? 0) > (node.scope?.round ?? 0);
    };
    for (const later of node.origin === 'round' || node.place ? childrenOf(state, parent).filter(isLater) : []) {
      impacts.set(later, 'suspend');
      enter(later, 'suspend');
    }
    if (waitOf(parent)?.type === 'children' || node.origin === 'repair') continue;
    impacts.set(parent, 'reopen');
    voided.add(parent);
  }
  return impacts;
}

/** The instances that have started on the instance's output or on anything computed from it, and those inside it. */
export function builtOn(state: RunState, node: Instance, withInside?: boolean): Instance[] {
  return [...consequencesOf(state, node, withInside).keys()];
}

/** Ends what is in flight. An undoable action is given time to finish, as its undo may need its output. */
export function interrupt(turn: Turn, node: Instance): void {
  if (!flightOf(node)) return;
  const patient = standingEffects(node).some(({ status, job }) => status === 'RUNNING' && job);
  turn.emit('NodeInterrupted', { nodeId: node.spec.id });
  turn.order({ type: 'interrupt', nodeId: node.spec.id, patient });
}

/** Cancels the work of these instances, and has what they did undone. */
export function withdraw(turn: Turn, nodes: Instance[], note: string): void {
  for (const node of nodes) {
    turn.rules.stopAsking(turn, node, note);
    interrupt(turn, node);
  }
  turn.rules.undo(turn, nodes);
}

/** What an item's instance keeps until its work can be compared. A parent's work is that of its children. */
function keptBy(turn: Turn, node: Instance): { digest?: string } | undefined {
  if (hasChildren(node.spec.method.action)) return {};
  if (node.prior?.isOwn && !node.compared) return {};
  const work = node.phase.type === 'Done' ? turn.render.work(plainJobOf(turn.state, node), node.reads) : undefined;
  return work && 'value' in work ? { digest: work.value } : undefined;
}

/** The request that it has sent, or is sending, if its service may know that by its key. */
function sentBy({ state, render }: Turn, node: Instance): NodeEvents['NodeInvalidated']['sent'] {
  const key = node.phase.type === 'Done' || node.phase.type === 'Running' ? lastingKeyOf(state, node) : undefined;
  const work = key && render.work(plainJobOf(state, node));
  return key && work && 'value' in work ? { digest: work.value, key } : undefined;
}

/** Whether it has children, and a side effect of its own that can be undone. That undo takes back all that they did. */
function isUndoneWhole(node: Instance): boolean {
  return (
    hasChildren(node.spec.method.action) &&
    standingEffects(node).some(({ method, waived }) => isReversible(method) && !waived)
  );
}

/** Has all that was built on the instance's output redone, because of a change at `cause`. */
export function invalidateAfter(turn: Turn, node: Instance, cause = node, withInside?: boolean): void {
  const because = cause.spec.id;
  const note = `Its work is being redone, because of ${named(because)}.`;
  const impacts = consequencesOf(turn.state, node, withInside);
  const wholes = [node, ...impacts.keys()].filter((other) => impacts.get(other) !== 'reopen' && isUndoneWhole(other));
  const wiped = new Set(wholes.flatMap((whole) => [whole, ...descendantsOf(turn.state, whole)]));
  // The digests are of the work as it was done, so they are taken before any output is cleared.
  const changes = [...impacts].map(([other, impact]) => ({
    other,
    impact,
    kept: impact === 'reopen' ? {} : impact === 'reconsider' && !wiped.has(other) ? keptBy(turn, other) : undefined,
    sent: wiped.has(other) ? undefined : sentBy(turn, other),
  }));
  for (const { other } of changes.filter(({ kept }) => kept)) {
    turn.rules.stopAsking(turn, other, note);
    interrupt(turn, other);
  }
  withdraw(
    turn,
    changes.filter(({ kept }) => !kept).map(({ other }) => other),
    note,
  );
  for (const { other, impact, kept, sent } of changes) {
    const how = impact === 'reopen' ? { reopened: true } : { dormant: impact !== 'redo' || undefined, kept, sent };
    turn.emit('NodeInvalidated', { nodeId: other.spec.id, because, ...how });
  }
}

/** Has the instance undone and redone, with all that was built on it, because of a change at `cause`. */
export function invalidate(turn: Turn, node: Instance, cause: Instance): void {
  const because = cause.spec.id;
  invalidateAfter(turn, node, cause, true);
  withdraw(turn, [node], `Its work is being redone, because of ${named(because)}.`);
  turn.emit('NodeInvalidated', { nodeId: node.spec.id, because, dormant: isDormant(node) || undefined });
}

/** Has the instance run again. If it has given an output, whatever was built on that is undone and redone too. */
export function requeue(turn: Turn, node: Instance, terms: NodeEvents['NodeQueued'] = {}): void {
  const nodeId = node.spec.id;
  const isCheck = resumeOf(node) === 'gate';
  if (!isCheck || node.output !== undefined) invalidateAfter(turn, node);
  if (!isCheck && !isAgent(node) && isUndoneWhole(node)) turn.rules.undo(turn, [node]);
  interrupt(turn, node);
  turn.emit('NodeQueued', { nodeId, ...terms });
  if (resumeOf(node) !== 'gate') turn.rules.clearWay(turn, node);
  if (terms.retryAt !== undefined) turn.order({ type: 'wake', nodeId, at: terms.retryAt });
}
