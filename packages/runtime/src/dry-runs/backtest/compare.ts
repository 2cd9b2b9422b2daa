import {
  hasChildren,
  type Instance,
  isDone,
  isPerformed,
  type Json,
  nodeStatusOf,
  plainJobOf,
  type RunState,
} from '@reweave/engine';
import { isSameJson } from '../diff.ts';
import { whyUnfinished } from '../dry-run.ts';
import { writes } from '../writes.ts';
import { outputOf, type Recording, shownActionOf } from './recording.ts';

export const DIFFERENCE_KINDS = ['STATUS', 'OUTPUT', 'ACTION', 'SUPPLIED_OUTPUT'] as const;
export const BACKTEST_OUTCOMES = ['SAME', 'CHANGED', 'FAILED'] as const;

/** Its values are in their stored form. */
export interface Difference {
  kind: (typeof DIFFERENCE_KINDS)[number];
  /** Null for the run's own status or output. */
  nodeId: string | null;
  before: Json;
  after: Json;
}

export interface Comparison {
  outcome: (typeof BACKTEST_OUTCOMES)[number];
  failure: string | null;
  differences: Difference[];
  notes: string[];
}

export function suppliedIn({ escalations }: RunState): Set<string> {
  const supplied = [...escalations.values()].filter(({ resolution }) => resolution?.action === 'PROVIDE_OUTPUT');
  return new Set(supplied.map(({ nodeId }) => nodeId));
}

function presentIn({ nodes }: RunState): Instance[] {
  return [...nodes.values()].filter(({ removed }) => !removed);
}

function resultDifferences(state: RunState, { recorded }: Recording): Difference[] {
  const supplied = suppliedIn(recorded);
  return presentIn(state).flatMap((node): Difference[] => {
    const { id: nodeId, method } = node.spec;
    const old = recorded.nodes.get(nodeId);
    if (!old || !isDone(old) || !isDone(node) || node.kept || node.origin === 'repair') return [];
    if (old.phase.type !== node.phase.type)
      return [{ kind: 'STATUS', nodeId, before: nodeStatusOf(old), after: nodeStatusOf(node) }];
    // What is inside a node says more than the node, but for an agent, whose turns never come out the same twice.
    const { type } = method.action;
    const isTold = supplied.has(nodeId) || (type !== 'turn' && (type === 'agent' || !hasChildren(method.action)));
    if (!isTold || isSameJson(old.output, node.output)) return [];
    const kind = supplied.has(nodeId) ? 'SUPPLIED_OUTPUT' : 'OUTPUT';
    return [{ kind, nodeId, before: old.output ?? null, after: node.output ?? null }];
  });
}

/** The writes that would differ, those that are new, and those that would no longer be made. */
function actionDifferences(state: RunState, recording: Recording): Difference[] {
  const { recorded, before, newActions } = recording;
  const sameWork = new Set(
    presentIn(state).flatMap((node) =>
      outputOf(node) !== undefined && !newActions.has(node.spec.id) ? (node.prior?.digest ?? []) : [],
    ),
  );
  const recordedAction = (old?: Instance): Json =>
    old && !old.removed && (old.tries > 0 || outputOf(old) !== undefined) ? shownActionOf(recorded, old, before) : null;
  const changed = [...newActions].flatMap(([nodeId, after]): Difference[] => {
    const action = recordedAction(recorded.nodes.get(nodeId));
    // A run that did not complete may only have stopped short of it.
    if (action === null && recorded.head.status !== 'COMPLETED') return [];
    return [{ kind: 'ACTION', nodeId, before: action, after }];
  });
  const isGone = (old: Instance): boolean => {
    const { id, method } = old.spec;
    const node = state.nodes.get(id);
    if (old.origin === 'repair' || !isPerformed(method.action) || outputOf(old) === undefined) return false;
    if (!writes(recorded, old) || newActions.has(id)) return false;
    if (node?.phase.type === 'Skipped') return true;
    const isThere = outputOf(node) !== undefined;
    // Only an item's id can come to mean other work.
    if (state.head.status !== 'COMPLETED' || (isThere && (old.climb || !id.includes('[')))) return false;
    const work = before.work(plainJobOf(recorded, old), old.reads);
    return !('value' in work && sameWork.has(work.value));
  };
  const gone = presentIn(recorded).filter(isGone);
  return [
    ...changed,
    ...gone.map(
      (old): Difference => ({ kind: 'ACTION', nodeId: old.spec.id, before: recordedAction(old), after: null }),
    ),
  ];
}

function runDifferences({ head }: RunState, { head: old }: RunState): Difference[] {
  if (head.status !== 'COMPLETED' || old.status === 'CANCELLED') return [];
  if (old.status !== 'COMPLETED') return [{ kind: 'STATUS', nodeId: null, before: old.status, after: head.status }];
  if (isSameJson(old.output, head.output)) return [];
  return [{ kind: 'OUTPUT', nodeId: null, before: old.output ?? null, after: head.output ?? null }];
}

/** Stopping where the record has no answer is no failure of the file's. */
function failureOf(state: RunState, { unanswered }: Recording): string | undefined {
  if (unanswered.size === 0) return whyUnfinished(state);
  return [...state.escalations.values()].find(({ status, nodeId }) => status === 'OPEN' && !unanswered.has(nodeId))
    ?.summary;
}

function editedWriters(state: RunState, { recorded, after }: Recording): string[] {
  const hasNewCode = (node: Instance): boolean => {
    const { code } = recorded.nodes.get(node.spec.id) ?? {};
    const isRun = code !== undefined && outputOf(node) !== undefined;
    return isRun && writes(state, node) && after.code(plainJobOf(state, node)) !== code;
  };
  return presentIn(state)
    .filter(hasNewCode)
    .map(({ spec }) => `The code of \`${spec.id}\` has changed. It may write, so only what it is given was compared.`);
}

/** A run has changed if the world would see it: in its output, how it ends, what it writes, or against a person's answer. */
export function compare(state: RunState, recording: Recording): Comparison {
  const differences = [
    ...runDifferences(state, recording.recorded),
    ...actionDifferences(state, recording),
    ...resultDifferences(state, recording),
  ];
  const failure = failureOf(state, recording) ?? null;
  const hasChanged = differences.some(
    ({ kind, nodeId }) => nodeId === null || kind === 'ACTION' || kind === 'SUPPLIED_OUTPUT',
  );
  const isCutShort = recording.unanswered.size > 0 && recording.recorded.head.status === 'COMPLETED';
  return {
    outcome: failure !== null ? 'FAILED' : hasChanged || isCutShort ? 'CHANGED' : 'SAME',
    failure,
    differences,
    notes: [...recording.notes, ...editedWriters(state, recording)],
  };
}
