import type { Json, JsonObject, Reads } from '@reweave/engine';

export interface CallMessage {
  type: 'call';
  id: number;
  file: string;
  /** The version of the file. */
  stamp: string;
  name: string;
  /** Without its `input`. */
  context: JsonObject;
  /** Where the thread keeps the run's input. */
  inputPlace: number;
  /** Absent if it is there already. */
  input?: Json;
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
