// A recall flags the outputs of its preview under one incident. One decision then has them redone, which `recall-driver.ts` paces.
import { type InputOf, parseJson, ReweaveError, stringifyJson } from '@reweave/engine';
import { rateOf } from '../dead-letters/request.ts';
import { maskNote } from '../run/mask-note.ts';
import { audit } from '../store/audit.ts';
import { isUnavailable, type Row, type Store } from '../store/index.ts';
import * as stored from '../store/recalls.ts';
import { currentWorkflow } from '../workflows/current.ts';
import { planRecall, type RecallSelection, type RecallTarget } from './recall-preview.ts';
import type { RedoServices } from './services.ts';

const REFUSALS_KEPT = 100;
const RECALLS_LISTED = 20;

export interface RecallRefusal {
  runId: string;
  message: string;
}

export interface Recall extends stored.RecallCounts {
  /** That of its incident. */
  id: string;
  workflow: string;
  nodeId: string;
  reason: string;
  status: stored.RecallStatus;
  startedBy: string;
  startedAt: number;
  decidedBy: string | null;
  perSecond: number | null;
  refusals: RecallRefusal[];
}

export interface RecallRequest extends RecallSelection {
  /** That of its preview. */
  plan: string;
  reason: string;
  by: string;
}

async function recallOf({ database }: Store, row: Row.Recall): Promise<Recall> {
  const { id, workflow, nodeId, reason, startedBy, startedAt, decidedBy, perSecond } = row;
  return {
    id,
    workflow,
    nodeId,
    reason,
    startedBy,
    startedAt,
    decidedBy,
    perSecond,
    status: row.status as stored.RecallStatus,
    refusals: parseJson(row.refusals),
    ...(await stored.recallCounts(database, id)),
  };
}

export async function findRecall(store: Store, id: string): Promise<Recall | undefined> {
  const row = await stored.readRecall(store, id);
  return row ? recallOf(store, row) : undefined;
}

export async function getRecall(store: Store, id: string): Promise<Recall> {
  const recall = await findRecall(store, id);
  if (!recall) throw new ReweaveError('NOT_FOUND', `There is no recall ${id}.`);
  return recall;
}

/** The latest, newest first. */
export async function recallsOf(store: Store, workflows?: string[]): Promise<Recall[]> {
  return Promise.all((await stored.readRecalls(store, workflows, RECALLS_LISTED)).map((row) => recallOf(store, row)));
}

/** One run's refusal is its own, and holds up no other. */
export async function noteRefusal(store: Store, id: string, runId: string, error: unknown): Promise<void> {
  if (!(error instanceof ReweaveError)) throw error;
  const refusals = parseJson<RecallRefusal[]>((await stored.readRecall(store, id))?.refusals ?? '[]');
  if (refusals.length >= REFUSALS_KEPT || refusals.some((refusal) => refusal.runId === runId)) return;
  await stored.changeRecall(
    store,
    { id },
    { refusals: stringifyJson([...refusals, { runId, message: error.message }]) },
  );
}

/** Flags what is left of its targets. If this breaks off, a server takes it up once `nextAt` is a lease old. */
export async function flagTargets({ store, runs }: RedoServices, row: Row.Recall): Promise<void> {
  const { id, reason, startedBy: by } = row;
  for (const [runId, nodeIds] of parseJson<RecallTarget[]>(row.targets ?? '[]').filter(
    ([runId]) => runId > row.lastRunId,
  )) {
    // Sent together, they share the run's one owner and its commits.
    const flags = nodeIds.map((nodeId) => runs.request(runId, { type: 'flag', nodeId, by, reason, incidentId: id }));
    const refused = (await Promise.allSettled(flags)).find((result) => result.status === 'rejected');
    if (refused && isUnavailable(refused.reason)) throw refused.reason;
    if (refused) await noteRefusal(store, id, runId, refused.reason);
    if (!(await stored.changeRecall(store, { id, status: 'FLAGGING' }, { lastRunId: runId, nextAt: Date.now() })))
      return;
  }
  await stored.changeRecall(store, { id, status: 'FLAGGING' }, { status: 'FLAGGED', targets: null, lastRunId: '' });
}

/** Flags exactly what the preview with this plan listed. The same request again gives the same recall. */
export async function startRecall(services: RedoServices, request: RecallRequest): Promise<Recall> {
  const { store, settings } = services;
  const { workflow, nodeId, plan, by } = request;
  if (request.reason.trim() === '') throw new ReweaveError('BAD_USER_INPUT', 'Say what is wrong with these outputs.');
  const id = `recall-${plan}`;
  const earlier = await stored.readRecall(store, id);
  if (earlier?.workflow === workflow && earlier.nodeId === nodeId) {
    if (earlier.status === 'FLAGGING' && earlier.nextAt < Date.now() - settings.leaseMs)
      await flagTargets(services, earlier);
    return getRecall(store, id);
  }
  const { preview, targets } = await planRecall(services, request);
  if (preview.plan !== plan)
    throw new ReweaveError(
      'CONFLICT',
      'The outputs, or what was built on them, have changed since the preview. Nothing was flagged. Read the new preview first.',
    );
  if (targets.length === 0)
    throw new ReweaveError('BAD_USER_INPUT', 'No output matches, so there is nothing to recall.');
  const runIds = targets.map(([runId]) => runId);
  const reason = (await maskNote(services, request.reason.trim(), runIds)).replaceAll('\0', '');
  const now = Date.now();
  const row: Row.Recall = {
    id,
    workflow,
    nodeId,
    reason,
    startedBy: by,
    startedAt: now,
    nextAt: now,
    lastRunId: '',
    refusals: '[]',
    request: null,
    decidedBy: null,
    perSecond: null,
    status: 'FLAGGING',
    targets: stringifyJson(targets),
  };
  if (await stored.addRecall(store, row)) {
    const details = { workflow, nodeId, count: preview.outputCount };
    await audit(store, { by, action: 'startRecall', subject: id, reason, details });
    await flagTargets(services, row);
  }
  return getRecall(store, id);
}

/** Decides that what is still flagged is undone and redone, on the file as it is at this moment. */
export async function redoRecall(
  { store, settings }: RedoServices,
  id: string,
  {
    perSecond: rate,
    ...decision
  }: Omit<InputOf<'redo'>, 'type' | 'escalationIds' | 'current'> & { perSecond?: number },
): Promise<Recall> {
  const perSecond = rateOf({ perSecond: rate });
  const { status, decidedBy, workflow, nodeId, outputs } = await getRecall(store, id);
  const runId = await stored.nextFlaggedRun(store.database, id, '');
  const run = runId === undefined ? undefined : await store.ledger.read(runId);
  if (status === 'FLAGGING') throw new ReweaveError('CONFLICT', 'Its outputs are still being flagged.');
  if (status === 'REDOING') throw new ReweaveError('CONFLICT', `${decidedBy} has already decided to redo this recall.`);
  if (!run) throw new ReweaveError('CONFLICT', 'None of its outputs is flagged any more, so there is nothing to redo.');
  const current = await currentWorkflow(run.workflow, settings);
  const note =
    decision.note &&
    (await maskNote({ store, settings }, decision.note, await stored.recalledRuns(store, id), [current]));
  const decided = {
    decidedBy: decision.by,
    perSecond,
    request: stringifyJson({ type: 'redo', ...decision, note, current }),
  };
  const start = { status: 'REDOING', nextAt: Date.now(), lastRunId: '', refusals: '[]' };
  if (!(await stored.changeRecall(store, { id, status }, { ...decided, ...start })))
    throw new ReweaveError('CONFLICT', 'Someone else has just decided to redo this recall.');
  const details = { workflow, nodeId, count: outputs };
  await audit(store, { by: decision.by, action: 'redoRecall', subject: id, reason: note, details });
  return getRecall(store, id);
}

/** Redoes no more of its runs. Those that have begun go on, and the rest stay flagged. */
export async function stopRecall(store: Store, id: string): Promise<Recall> {
  await stored.changeRecall(store, { id, status: 'REDOING' }, { status: 'FLAGGED', request: null });
  return getRecall(store, id);
}
