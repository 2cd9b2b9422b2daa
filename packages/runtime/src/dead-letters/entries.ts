import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  DEAD_LETTER_CATEGORIES,
  type DeadLetter,
  type DeadLetterCategory,
  FAILURE_MODES,
  type FailureMode,
  fingerprint,
  gist,
  type JsonObject,
  parseJson,
  ReweaveError,
} from '@reweave/engine';
import { z } from 'zod';
import type { Prisma, Row, Store } from '../store/index.ts';
import { deadLetterRow } from '../store/rows.ts';
import { noSuchRun } from '../store/run-ledger.ts';

const FLUSH_PAGE = 500;

export interface DeadLetterEntry extends DeadLetter {
  runId?: string;
  workflow?: string;
  /** The latest run that replays it. */
  replayRunId?: string;
  dismissed?: { at: number; by: string; reason: string };
}

export interface NewDeadLetter {
  category: DeadLetterCategory;
  mode: FailureMode;
  message: string;
  /** With a run, the entry can be replayed. */
  runId?: string;
  nodeId?: string;
  context?: JsonObject;
  /** By default entries are grouped by workflow, node, mode and the gist of the message. */
  fingerprint?: string;
}

export interface DeadLetterFilter {
  runId?: string | null;
  workflow?: string | null;
  /** Its workflow is one of these. */
  workflows?: readonly string[] | null;
  category?: readonly DeadLetterCategory[] | null;
  mode?: readonly FailureMode[] | null;
  fingerprint?: string | null;
  recovered?: boolean | null;
  /** True for only the dismissed entries, which are otherwise left out. */
  dismissed?: boolean | null;
  /** Written at or before this time. */
  until?: number | null;
}

export interface Page {
  /** All of them if absent. */
  limit?: number;
  /** The last entry of the page before. */
  after?: Pick<DeadLetterEntry, 'id' | 'at'>;
}

const name = z.string().regex(/^\P{C}{1,250}$/u, 'Expected up to 250 printable characters');
const newDeadLetter = z.strictObject({
  category: z.enum(DEAD_LETTER_CATEGORIES),
  mode: z.enum(FAILURE_MODES),
  message: z.string().min(1),
  runId: name.optional(),
  nodeId: name.optional(),
  context: z.record(z.string(), z.json()).optional(),
  fingerprint: name.optional(),
});

export function deadLetterWhere(filter?: DeadLetterFilter | null): Prisma.DeadLetterWhereInput {
  return {
    runId: filter?.runId ?? undefined,
    workflow: { equals: filter?.workflow ?? undefined, in: filter?.workflows?.slice() },
    category: filter?.category ? { in: [...filter.category] } : undefined,
    mode: filter?.mode ? { in: [...filter.mode] } : undefined,
    fingerprint: filter?.fingerprint ?? undefined,
    recovered: filter?.recovered ?? undefined,
    at: { lte: filter?.until ?? undefined },
    dismissedAt: filter?.dismissed ? { not: null } : null,
  };
}

function entryOf(row: Row.DeadLetter): DeadLetterEntry {
  const {
    record,
    runId,
    workflow,
    replayRunId,
    recovered,
    dismissedAt: at,
    dismissedBy: by,
    dismissReason: reason,
  } = row;
  const links = { runId: runId ?? undefined, workflow: workflow ?? undefined, replayRunId: replayRunId ?? undefined };
  return {
    ...parseJson(record),
    ...links,
    recovered,
    dismissed: at === null ? undefined : { at, by: by ?? '', reason: reason ?? '' },
  };
}

/** The row of a letter that no run's commit writes. */
export function outsideRow(entry: NewDeadLetter, workflow?: string): ReturnType<typeof deadLetterRow> {
  const { category, mode, message, runId, nodeId, context = {} } = entry;
  const letter: DeadLetter = {
    id: randomUUID(),
    at: Date.now(),
    nodeId,
    category,
    mode,
    message,
    fingerprint: entry.fingerprint ?? fingerprint(workflow ?? '', nodeId ?? '', mode, gist(message)),
    retryable: runId !== undefined,
    recovered: false,
    context,
  };
  return deadLetterRow(runId ?? null, workflow ?? null, letter);
}

export async function enqueue({ db, changes }: Store, written: unknown): Promise<DeadLetterEntry> {
  const { data: entry, error } = newDeadLetter.safeParse(written);
  if (error) throw new ReweaveError('BAD_USER_INPUT', `That is not a dead letter.\n${z.prettifyError(error)}`);
  const run = entry.runId && (await db.run.findUnique({ where: { id: entry.runId }, select: { workflow: true } }));
  if (entry.runId && !run) throw noSuchRun(entry.runId);
  const row = await db.deadLetter.create({ data: outsideRow(entry, run ? run.workflow : undefined) });
  changes.publish({ topic: 'deadLetter', id: row.id });
  return entryOf(row);
}

/** Oldest first. */
export async function readEntries(
  { db }: Store,
  filter?: DeadLetterFilter,
  page: Page = {},
): Promise<DeadLetterEntry[]> {
  const { after, limit } = page;
  const later = after && { at: { gte: after.at }, OR: [{ at: { gt: after.at } }, { id: { gt: after.id } }] };
  const where = { AND: [deadLetterWhere(filter), later ?? {}] };
  return (await db.deadLetter.findMany({ where, orderBy: [{ at: 'asc' }, { id: 'asc' }], take: limit })).map(entryOf);
}

/** Removes the recovered entries, and gives their number. An unfinished run keeps its own, as part of its checkpoint. */
export async function flush({ database, changes }: Store): Promise<number> {
  const text = `DELETE FROM "DeadLetter" WHERE "id" IN (SELECT "id" FROM "DeadLetter" AS "letter" WHERE "recovered" = true AND "dismissedAt" IS NULL
    AND NOT EXISTS (SELECT 1 FROM "Run" WHERE "id" = "letter"."runId" AND "finishedAt" IS NULL) LIMIT ${FLUSH_PAGE}) RETURNING "id"`;
  for (let flushed = 0; ; await nextTurn()) {
    const removed = await database.query<{ id: string }>(text);
    for (const { id } of removed) changes.publish({ topic: 'deadLetter', id });
    flushed += removed.length;
    if (removed.length < FLUSH_PAGE) return flushed;
  }
}
