import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseSync } from '@photostructure/sqlite';
import { isLocked } from './errors.ts';

const POLL_MS = 50;

/**
 * Does the work while no other process holds this file. Node has no file locks, and SQLite's end with their process.
 * It rejects if it is aborted while it waits.
 */
export async function whileLocked<T>(file: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const database = new DatabaseSync(file);
  const lock = (): boolean => {
    try {
      database.exec('BEGIN IMMEDIATE');
      return true;
    } catch (error) {
      if (isLocked(error)) return false;
      throw error;
    }
  };
  try {
    while (!lock()) await sleep(POLL_MS, undefined, { signal });
    return await work();
  } finally {
    database.close();
  }
}
