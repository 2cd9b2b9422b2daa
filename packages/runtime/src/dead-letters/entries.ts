import { randomUUID } from 'node:crypto';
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
import { addLetter, type DeadLetterFilter, type Page, readLetters } from '../store/dead-letters.ts';
import type { Row, Store } from '../store/index.ts';
import { deadLetterRow } from '../store/rows.ts';
import { noSuchRun } from '../store/run-ledger.ts';
import { findRunPosition } from '../store/runs.ts';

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

export async function enqueue(store: Store, written: unknown): Promise<DeadLetterEntry> {
  const { data: entry, error } = newDeadLetter.safeParse(written);
  if (error) throw new ReweaveError('BAD_USER_INPUT', `That is not a dead letter.\n${z.prettifyError(error)}`);
  const run = entry.runId && (await findRunPosition(store.database, entry.runId));
  if (entry.runId && !run) throw noSuchRun(entry.runId);
  const row = await addLetter(store, outsideRow(entry, run ? run.workflow : undefined));
  store.changes.publish({ topic: 'deadLetter', id: row.id });
  return entryOf(row);
}

/** Oldest first. */
export async function readEntries(
  store: Store,
  filter?: DeadLetterFilter,
  page: Page = {},
): Promise<DeadLetterEntry[]> {
  return (await readLetters(store, filter, page)).map(entryOf);
}
