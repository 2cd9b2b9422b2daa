import { createHmac, hash } from 'node:crypto';
import type { ChainHead } from './journal.ts';

/** Opens every hashed text. A change to any encoding in this file needs a new one, and a reader for the old. */
const ENCODING = 'reweave.1';
const COMPACTED = '{"$digest":"';
const BROKEN = 'broken:';

export const GENESIS: ChainHead = { seq: 0, hash: '' };

export interface Link {
  runId: string;
  seq: number;
  type: string;
  at: number;
}

export function sha256(text: string): string {
  return hash('sha256', text);
}

/** It covers the data's digest and not the data, so that compaction can drop the data. */
export function linkHash(previous: string, { runId, seq, type, at }: Link, digest: string): string {
  return sha256(`${ENCODING}\n${previous}\n${runId}\n${seq}\n${type}\n${at}\n${digest}`);
}

export function isCompacted(data: string): boolean {
  return data.startsWith(COMPACTED);
}

export function compacted(data: string): string {
  return `${COMPACTED}${dataDigestOf(data)}"}`;
}

export function dataDigestOf(data: string): string {
  return isCompacted(data) ? data.slice(COMPACTED.length, -2) : sha256(data);
}

/** What is appended to a damaged log links to this, so that signing a later head cannot vouch for the damage. */
export function brokenHash(hash: string): string {
  return isBroken(hash) ? hash : BROKEN + hash;
}

export function isBroken(hash: string): boolean {
  return hash.startsWith(BROKEN);
}

/** Ties a row's text to its run. */
export function checksum(runId: string, text: string): string {
  return sha256(`${runId}\n${text}`);
}

export function sign(key: string, ...parts: (string | number)[]): string {
  return createHmac('sha256', key)
    .update([ENCODING, ...parts].join('\n'))
    .digest('hex');
}

export function signHead(key: string, runId: string, { seq, hash }: ChainHead): string {
  return sign(key, 'head', runId, seq, hash);
}
