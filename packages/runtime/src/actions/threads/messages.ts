import type { Json, JsonObject, Reads } from '@reweave/engine';
import type { Block } from '../../values/spool.ts';

/** A value that the thread may be given again, and so keeps. */
export interface Kept {
  place: number;
  /** Absent if it is there already. */
  value?: Json;
}

/** Where a thread can read the JSON of a large value. */
export interface Spooled {
  hash: string;
  bytes: number;
  blocks: Block[];
}

/** A field of a context, or of its `needs` or `with`, that is not sent in it. */
export interface Apart {
  holder?: 'needs' | 'with';
  key: string;
  source: Kept | Spooled;
}

export interface CallMessage {
  type: 'call';
  id: number;
  file: string;
  /** The version of the file. */
  stamp: string;
  name: string;
  workflow: string;
  /** With null for each field that is apart. */
  context: JsonObject;
  /** To be taken in order, as one that is kept may take the place of another. */
  apart: Apart[];
}

/** A function's call of something in its context that only the main thread can do. */
export interface RequestMessage {
  type: 'request';
  /** Of the call that asks. */
  id: number;
  number: number;
  name: string;
  argument: unknown;
}

export interface ReplyMessage extends Pick<RequestMessage, 'id' | 'number'> {
  type: 'reply';
  value?: unknown;
  error?: { message: string; kind?: string };
}

export type ToThread = CallMessage | ReplyMessage | { type: 'abort'; id: number; reason?: string } | { type: 'ping' };

/** Bytes that a function returned, and where in its output they were. */
export interface ReturnedBytes {
  path: string[];
  bytes: Uint8Array;
  type?: string;
  name?: string;
}

export type Result =
  | { type: 'returned'; json: string; files: ReturnedBytes[]; reads: Reads }
  | { type: 'unwritable'; why: string; reads: Reads }
  | { type: 'threw'; name?: string; details: JsonObject; reads: Reads }
  | { type: 'unloadable'; why: string }
  | { type: 'missing'; exported: string[] }
  | { type: 'withdrawn' };

export type FromThread =
  | RequestMessage
  /** `length` is what it adds to `UNSTORED`. */
  | { type: 'result'; id: number; result: Result; length: number }
  | { type: 'print'; stream: 'stdout' | 'stderr'; bytes: Uint8Array }
  | { type: 'stray'; description: string };
