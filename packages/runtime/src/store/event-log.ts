import { setImmediate as nextTurn } from 'node:timers/promises';
import { parseJson, type RunEvent } from '@reweave/engine';
import { brokenHash, dataDigestOf, GENESIS, isCompacted, linkHash, signHead } from './chain.ts';
import type { Sql } from './database.ts';
import type { Event, Run } from './generated/sqlite/browser.ts';
import type { ChainHead } from './journal.ts';
import type { ValueReader } from './values.ts';

const PAGE_SIZE = 128;

/** One run's log, as its row describes it. */
export interface Log {
  runId: string;
  head: ChainHead;
  signature: string | null;
  /** The last event in the table, which is the head unless something is wrong. */
  last: ChainHead;
  /** The events up to this one are of an earlier format, and cannot be replayed. */
  convertedSeq: number;
}

export interface ChainFault {
  /** The first bad event. */
  seq: number;
  message: string;
}

export interface LogWalk {
  /** A link that is known to be good. */
  from: ChainHead;
  signingKey?: string;
  /** Whether this event may have been compacted. */
  mayLackData?(event: Event): boolean;
  values: ValueReader;
  /** Gets each event that is good, in order, and its data if that had large values to be put back. */
  visit?(event: Event, filled?: object): void;
}

/** `sql` must see the database as of one moment. */
export async function findLog(sql: Sql, runId: string): Promise<Log | undefined> {
  const [run] = await sql.query<Pick<Run, 'headSeq' | 'headHash' | 'headSignature' | 'convertedSeq'>>(
    'SELECT "headSeq", "headHash", "headSignature", "convertedSeq" FROM "Run" WHERE "id" = $1',
    runId,
  );
  const latest = 'SELECT "seq", "hash" FROM "Event" WHERE "runId" = $1 ORDER BY "seq" DESC LIMIT 1';
  const [last = GENESIS] = await sql.query<ChainHead>(latest, runId);
  if (!run) return undefined;
  const { headSeq: seq, headHash: hash, headSignature: signature, convertedSeq } = run;
  return { runId, head: { seq, hash }, signature, last, convertedSeq };
}

export function decodeEvent({ type, at, data }: Event, filled?: object): RunEvent {
  return { type, at, data: filled ?? parseJson(data) } as RunEvent;
}

/** A run's events after `seq`, a page at a time, with a turn of the event loop between pages. */
async function* pagesOf(sql: Sql, runId: string, seq: number): AsyncGenerator<Event[]> {
  const text = `SELECT * FROM "Event" WHERE "runId" = $1 AND "seq" > $2 ORDER BY "seq" LIMIT ${PAGE_SIZE}`;
  for (let page = await sql.query<Event>(text, runId, seq); ; page = await sql.query<Event>(text, runId, seq)) {
    yield page;
    if (page.length < PAGE_SIZE) return;
    seq = (page.at(-1) as Event).seq;
    await nextTurn();
  }
}

function fault(seq: number, problem: string): ChainFault {
  return { seq, message: `Event ${seq} ${problem}.` };
}

function linkFault(previous: ChainHead, event: Event, log: Log, walk: LogWalk): ChainFault | undefined {
  const seq = previous.seq + 1;
  if (event.seq !== seq) return fault(seq, 'is missing');
  if (seq > log.head.seq) return fault(seq, 'lies beyond the head of the log');
  // SQLite lets a column hold a value of any type.
  if (typeof event.data !== 'string') return fault(seq, 'is not text');
  if (isCompacted(event.data) && !walk.mayLackData?.(event)) return fault(seq, 'has lost its data');
  const digest = dataDigestOf(event.data);
  if (event.hash === linkHash(previous.hash, event, digest)) return undefined;
  if (event.hash === linkHash(brokenHash(previous.hash), event, digest)) {
    return fault(previous.seq, 'ended a log that was found damaged when the run was taken up');
  }
  return fault(seq, 'does not match its hash: it was edited or moved');
}

function headFault(last: ChainHead, { runId, head, signature }: Log, key?: string): ChainFault | undefined {
  if (last.seq < head.seq || last.seq === 0) return fault(last.seq + 1, 'is missing: the log is cut off');
  if (last.seq !== head.seq || last.hash !== head.hash) return fault(last.seq, 'does not match the head of the log');
  if (!key || signature === signHead(key, runId, head)) return undefined;
  return fault(
    head.seq,
    signature ? 'is the head, and its signature was not made with this key' : 'is the head, and is not signed',
  );
}

/** Follows the chain to its head, and gives the first thing that is wrong with it. */
export async function walkLog(sql: Sql, log: Log, walk: LogWalk): Promise<ChainFault | undefined> {
  let previous = walk.from;
  for await (const page of pagesOf(sql, log.runId, previous.seq)) {
    for (const event of page) {
      const found = linkFault(previous, event, log, walk);
      if (found) return found;
      const filled = event.data.includes('"$values":') ? parseJson<object>(event.data) : undefined;
      if (filled && (await walk.values.fill([filled])).length > 0)
        return fault(event.seq, 'has a value that is missing, or does not match its hash');
      walk.visit?.(event, filled);
      previous = event;
    }
  }
  return headFault(previous, log, walk.signingKey);
}
