import type { Json, JsonObject, Reads } from '@reweave/engine';

/** A value that the thread may be given again, and so keeps. */
export interface Kept {
  place: number;
  /** Absent if it is there already. */
  value?: Json;
}

export interface CallMessage {
  type: 'call';
  id: number;
  file: string;
  /** The version of the file. */
  stamp: string;
  name: string;
  /** Without its `input`, and with null for each of its `needs` that is kept. */
  context: JsonObject;
  input: Kept;
  /** To be taken in order, after the input, as one may take the place of another. */
  needs: [name: string, Kept][];
}

export type ToThread = CallMessage | { type: 'abort'; id: number; reason?: string } | { type: 'ping' };

export type Result =
  | { type: 'returned'; json: string; reads: Reads }
  | { type: 'unwritable'; why: string; reads: Reads }
  | { type: 'threw'; name?: string; details: JsonObject; reads: Reads }
  | { type: 'unloadable'; why: string }
  | { type: 'missing'; exported: string[] }
  | { type: 'withdrawn' };

export type FromThread =
  | { type: 'result'; id: number; result: Result }
  | { type: 'print'; stream: 'stdout' | 'stderr'; bytes: Uint8Array }
  | { type: 'stray'; description: string };
