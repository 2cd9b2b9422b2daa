import { isRepeatable, type NodeSpec, type RunRecords } from '@reweave/engine';
import { type Store, verifyRuns } from '@reweave/runtime';
import type { Load } from './load.ts';
import type { Call } from './service.ts';

/** What the service saw of one node that its run's record cannot account for. */
function problemOf({ id, method, needs }: NodeSpec, run: RunRecords, calls: Call[]): string | undefined {
  const matching = (verb: string, node: string) => (call: Call) => call.verb === verb && call.nodeId === node;
  const done = calls.filter(matching('do', id));
  const undone = calls.filter(matching('undo', id));
  const pivot = run.nodes.find(({ spec }) => spec.method.pivot);
  const isProtected = pivot?.output !== undefined && !needs.includes(pivot.spec.id);
  const isDue = run.head.status === 'FAILED' && method.undo && !isProtected;
  const lastUndo = calls.findLastIndex(matching('undo', id));
  const rules = {
    'ran twice': done.length > 1 && !isRepeatable(method),
    'was repeated under another key': [done, undone].some((some) => some.some(({ key }) => key !== some[0].key)),
    'never ran': run.head.status === 'COMPLETED' && done.length === 0,
    'was not undone': isDue && done.length > 0 && undone.length === 0,
    'was undone for no reason': !isDue && undone.length > 0,
    'was undone after a node that it needs': needs.some((need) =>
      calls.slice(0, Math.max(lastUndo, 0)).some(matching('undo', need)),
    ),
  };
  return Object.entries(rules).find(([, isBroken]) => isBroken)?.[0];
}

/** Holds the store against what the clients were told and what the service saw. */
export async function audit(store: Store, load: Load, calls: Map<string, Call[]>) {
  const problems: string[] = [];
  const runs = new Map<string, RunRecords>();
  for await (const { runId, intact, problem } of verifyRuns(store)) {
    if (!intact) problems.push(`The chain of ${runId} is broken. ${problem}`);
    runs.set(runId, await store.ledger.read(runId));
  }
  const acknowledged = new Set(load.runIds);
  for (const id of [...acknowledged, ...calls.keys()]) if (!runs.has(id)) problems.push(`Run ${id} is lost.`);
  for (const [id, run] of runs) {
    if (!acknowledged.has(id)) problems.push(`Run ${id} is a second run for one key.`);
    if (!run.head.finishedAt) problems.push(`Run ${id} is still ${run.head.status}.`);
    if (run.head.status === 'FAILED' && !/outcome of .* is unknown|happened 10 times/.test(run.head.failureReason))
      problems.push(`Run ${id} failed: ${run.head.failureReason}`);
    for (const spec of run.workflow.nodes) {
      const problem = problemOf(spec, run, calls.get(id) ?? []);
      if (problem) problems.push(`${spec.id} of ${id} ${problem}.`);
    }
  }
  const all = [...runs.values()];
  const approved = all.flatMap((run) => run.escalations).filter(({ resolution }) => resolution?.action === 'APPROVE');
  for (const id of load.approvals) if (!approved.some((one) => one.id === id)) problems.push(`Approval ${id} is lost.`);
  const requests = [...calls.values()].flat();
  const figures = {
    acknowledgedRuns: acknowledged.size,
    acknowledgedApprovals: load.approvals.length,
    interruptedRuns: all.filter((run) => run.deadLetters.length > 0).length,
    completedRuns: all.filter(({ head }) => head.status === 'COMPLETED').length,
    abortedRuns: all.filter(({ head }) => head.status === 'FAILED').length,
    actions: requests.filter(({ verb }) => verb === 'do').length,
    undos: requests.filter(({ verb }) => verb === 'undo').length,
    safeRepeats: requests.length - new Set(requests.map(({ key }) => key)).size,
  };
  return { figures, problems };
}
