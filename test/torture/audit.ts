import { type Instance, isRepeatable, type RunRecords } from '@reweave/engine';
import { type Store, verifyRuns } from '@reweave/runtime';
import type { Load } from './load.ts';
import type { Call } from './service.ts';
import { PEOPLE } from './workflows.ts';

/** The steps that it was built on directly: its needs, those of the nodes that it runs in, and all inside them. */
function sourcesOf({ spec, parent }: Instance, run: RunRecords): string[] {
  const isWithin = (id: string) => spec.needs.some((need) => id.startsWith(`${need}[`) || id.startsWith(`${need}/`));
  const outer = run.nodes.find((node) => node.spec.id === parent);
  return [
    ...spec.needs,
    ...run.nodes.map((node) => node.spec.id).filter(isWithin),
    ...(outer ? sourcesOf(outer, run) : []),
  ];
}

/** What is wrong with the result of a step that the engine does by itself. */
function flowProblemOf({ spec, output }: Instance, { head, nodes }: RunRecords): string | undefined {
  const { type } = spec.method.action;
  const children = nodes.filter(({ parent }) => parent === spec.id).length;
  if (output === undefined) return undefined;
  if (type === 'wait' && output !== head.id) return "took another run's event";
  const expected = { each: PEOPLE.length, repeat: 2 }[type] ?? children;
  return children === expected ? undefined : `ran ${children} times`;
}

/** What the service saw of one step that its run's record cannot account for. */
function problemOf(step: Instance, run: RunRecords, calls: Call[]): string | undefined {
  const { id, method, if: condition } = step.spec;
  if (method.action.type !== 'http') return flowProblemOf(step, run);
  const needs = sourcesOf(step, run);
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
    'never ran': run.head.status === 'COMPLETED' && done.length === 0 && !condition,
    'ran though its condition is false': condition && done.length > 0,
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
    if (
      run.head.status === 'FAILED' &&
      !/outcome of .* is unknown|died while this was in flight|happened 10 times/.test(run.head.failureReason)
    )
      problems.push(`Run ${id} failed: ${run.head.failureReason}`);
    for (const step of run.nodes) {
      const problem = problemOf(step, run, calls.get(id) ?? []);
      if (problem) problems.push(`${step.spec.id} of ${id} ${problem}.`);
    }
  }
  const all = [...runs.values()];
  const approved = all.flatMap((run) => run.escalations).filter(({ resolution }) => resolution?.action === 'APPROVE');
  for (const id of load.approvals) if (!approved.some((one) => one.id === id)) problems.push(`Approval ${id} is lost.`);
  const requests = [...calls.values()].flat();
  const steps = all.flatMap(({ nodes }) => nodes);
  const figures = {
    acknowledgedRuns: acknowledged.size,
    acknowledgedApprovals: load.approvals.length,
    interruptedRuns: all.filter((run) => run.deadLetters.length > 0).length,
    completedRuns: all.filter(({ head }) => head.status === 'COMPLETED').length,
    abortedRuns: all.filter(({ head }) => head.status === 'FAILED').length,
    finishedItems: steps.filter(({ origin, phase }) => origin === 'item' && phase.type === 'Done').length,
    takenEvents: steps.filter(({ eventIds }) => eventIds).length,
    actions: requests.filter(({ verb }) => verb === 'do').length,
    undos: requests.filter(({ verb }) => verb === 'undo').length,
    safeRepeats: requests.length - new Set(requests.map(({ key }) => key)).size,
  };
  return { figures, problems };
}
