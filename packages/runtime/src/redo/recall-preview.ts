// Which outputs a recall is about, and what follows from their being wrong.
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  definitionIdOf,
  type EffectReport,
  type Instance,
  impactOfOutputs,
  type Json,
  nodeStatusOf,
  ReweaveError,
  type RunState,
  refuseInput,
  restore,
  revisionOf,
  type Workflow,
} from '@reweave/engine';
import { digestOf } from '../actions/context.ts';
import { quote, suggest } from '../files/wording.ts';
import { lastFinishedRuns, runsActiveIn } from '../store/past-runs.ts';
import { currentFileOf } from '../workflows/current.ts';
import { folderOf } from '../workflows/find-workflow.ts';
import { writtenSteps } from '../workflows/written-steps.ts';
import { validOrStored } from './file-change.ts';
import type { RedoServices } from './services.ts';

const MOST_RUNS = 10_000;
const LISTED = 1000;

export interface RecallSelection {
  workflow: string;
  /** A node as written, which stands for all its items, or one item or round. */
  nodeId: string;
  /** The span of time in which the outputs were produced. One end may be left open. */
  from?: number;
  to?: number;
  runIds?: readonly string[];
}

export interface RecalledRun {
  runId: string;
  title: string | null;
  outputs: { nodeId: string; output: Json; at: number }[];
  builtOn: string[];
  effects: EffectReport[];
  /** Why it can be flagged and not redone. */
  obstacle: string | null;
}

export interface RecallPreview {
  runCount: number;
  outputCount: number;
  undoableEffects: number;
  permanentEffects: number;
  /** The first 1,000, oldest first. */
  runs: RecalledRun[];
  /** The outputs that match and would not be flagged, in sentences. */
  leftOut: string[];
  /** A digest of all that would be flagged, and of its side effects. */
  plan: string;
}

export type RecallTarget = [runId: string, nodeIds: string[]];

/** A workflow whose file is gone still has its runs. */
async function exists({ store, settings }: RedoServices, name: string): Promise<boolean> {
  if ((await lastFinishedRuns(store.database, name, 1)).length > 0) return true;
  return (await currentFileOf({ name, directory: folderOf(settings) }, settings)) !== undefined;
}

async function runIdsOf(services: RedoServices, { workflow, from, to, runIds }: RecallSelection): Promise<string[]> {
  const hasSpan = from !== undefined || to !== undefined;
  if (hasSpan === (runIds !== undefined)) refuseInput('Give either a span of time or a list of runs.');
  const span = { from: from ?? 0, to: to ?? Number.MAX_SAFE_INTEGER };
  if (span.from > span.to) refuseInput('The span of time ends before it begins.');
  const ids = runIds
    ? [...new Set(runIds)].sort()
    : await runsActiveIn(services.store.database, workflow, span, MOST_RUNS + 1);
  if (ids.length === 0 && !(await exists(services, workflow)))
    throw new ReweaveError('NOT_FOUND', `There is no workflow ${quote(workflow)}.`);
  if (ids.length <= MOST_RUNS) return ids;
  throw new ReweaveError('LIMIT_EXCEEDED', `One recall looks at up to ${MOST_RUNS} runs. Recall them in parts.`);
}

/** Each item has an output of its own. A loop's or an agent's is that of the whole. */
function instancesOf({ nodes }: RunState, nodeId: string): Instance[] {
  const isMeant = ({ spec, origin, removed }: Instance): boolean =>
    !removed && origin !== 'repair' && (spec.id === nodeId || definitionIdOf(spec.id) === nodeId);
  const isEach = ({ spec }: Instance): boolean => spec.method.action.type === 'each';
  return [...nodes.values()].filter((node) => {
    const parent = node.parent === undefined ? undefined : nodes.get(node.parent);
    return isMeant(node) && !isEach(node) && (!parent || !isMeant(parent) || isEach(parent));
  });
}

/** One that made no attempt of its own, and has nothing inside that did, counts from the start of its run. */
function producedAt(state: RunState, { spec, attempts }: Instance): number {
  const inside = [...(state.index.children.get(spec.id)?.ids ?? [])].flatMap((id) => state.nodes.get(id) ?? []);
  const own = attempts.at(-1)?.finishedAt ?? state.head.startedAt;
  return inside.reduce((latest, child) => Math.max(latest, producedAt(state, child)), own);
}

function recalledIn(state: RunState, nodes: Instance[], current: Workflow): RecalledRun {
  const ids = nodes.map(({ spec }) => spec.id);
  const aborted = state.head.ending && 'The run was aborted, so nothing in it can be redone.';
  return {
    runId: state.head.id,
    title: state.head.title ?? null,
    outputs: nodes.map((node) => ({ nodeId: node.spec.id, output: node.output ?? null, at: producedAt(state, node) })),
    ...impactOfOutputs(state, ids),
    obstacle: aborted ?? revisionOf(state, current, ids).obstacle ?? null,
  };
}

export async function planRecall(
  services: RedoServices,
  selection: RecallSelection,
): Promise<{ preview: RecallPreview; targets: RecallTarget[] }> {
  const { workflow, nodeId, from = 0, to = Infinity, runIds } = selection;
  const counts = { runCount: 0, outputCount: 0, undoableEffects: 0, permanentEffects: 0 };
  const preview: RecallPreview = { ...counts, runs: [], leftOut: [], plan: '' };
  const targets: RecallTarget[] = [];
  const known = new Set<string>();
  let digest = digestOf(workflow, nodeId);
  let current: Workflow | undefined;
  for (const runId of await runIdsOf(services, selection)) {
    await nextTurn();
    const records = await services.store.ledger.read(runId);
    if (records?.workflow.name !== workflow) {
      if (!runIds) continue;
      throw new ReweaveError('NOT_FOUND', `${workflow} has no run ${runId}.`);
    }
    for (const { id } of writtenSteps(records.workflow)) known.add(id);
    const state = restore(records);
    const matching = instancesOf(state, nodeId).filter((node) => {
      const at = producedAt(state, node);
      return nodeStatusOf(node) === 'COMPLETED' && at >= from && at <= to;
    });
    const isBusy = (node: Instance): boolean => node.escalationId !== undefined || state.head.status === 'COMPENSATING';
    for (const node of matching.filter(isBusy).slice(0, LISTED - preview.leftOut.length)) {
      const why = node.escalationId ? 'already has an open escalation' : 'is being undone';
      preview.leftOut.push(`\`${node.spec.id}\` in run ${runId} ${why}.`);
    }
    const nodes = matching.filter((node) => !isBusy(node));
    if (nodes.length === 0) continue;

    // A file that is being edited must not keep wrong outputs from being flagged.
    current ??= await validOrStored(records.workflow, services.settings);
    const run = recalledIn(state, nodes, current);
    const undoable = run.effects.filter((effect) => effect.undoable).length;
    preview.runCount += 1;
    preview.outputCount += nodes.length;
    preview.undoableEffects += undoable;
    preview.permanentEffects += run.effects.length - undoable;
    if (preview.runs.length < LISTED) preview.runs.push(run);
    targets.push([runId, nodes.map(({ spec }) => spec.id)]);
    // The count of its escalations tells a second recall of the same outputs from the first.
    digest = digestOf(digest, runId, run.outputs, run.builtOn, run.effects, state.escalations.size);
  }
  // A tool call of an agent is in no file.
  if (known.size > 0 && targets.length + preview.leftOut.length === 0 && !known.has(definitionIdOf(nodeId)))
    throw new ReweaveError('NOT_FOUND', `Those runs have no node ${quote(nodeId)}.${suggest(nodeId, [...known])}`);
  return { preview: { ...preview, plan: digest.slice(0, 16) }, targets };
}

/** It changes nothing. */
export async function previewRecall(services: RedoServices, selection: RecallSelection): Promise<RecallPreview> {
  return (await planRecall(services, selection)).preview;
}
