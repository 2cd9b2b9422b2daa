import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Worker as Thread } from 'node:worker_threads';
import type { Drive, RunRef } from './protocol.ts';
import type { TemporalTarget } from './target.ts';

export interface PollerOptions {
  target: TemporalTarget;
  slots: number;
  drive: Drive;
  warn(message: string): void;
}

export interface Poller {
  /** Resolves once it takes runs. */
  ready: Promise<void>;
  /** Resolves once it has been stopped and has reported on its runs, or has failed and said why. */
  ended: Promise<void>;
  /** It takes no more runs. */
  stop(): void;
}

export type ThreadData = Pick<PollerOptions, 'target' | 'slots'> & { workflowsPath: string };
export type FromPoller =
  { type: 'ready' } | { type: 'warning'; message: string } | { type: 'drive'; id: number; run: RunRef };
export type ToPoller = { type: 'stop' } | { type: 'driven'; id: number; delayMs?: number | null };

/** The build gives these files entries of their own, under the same names. */
function beside(name: string): string {
  return fileURLToPath(new URL(name + extname(import.meta.url), import.meta.url));
}

/** Temporal's worker runs in a thread, so that it goes on heartbeating while a step blocks this event loop. */
export function startPoller({ target, slots, drive, warn }: PollerOptions): Poller {
  const workerData: ThreadData = { target, slots, workflowsPath: beside('workflow') };
  const thread = new Thread(beside('poller-thread'), { workerData });
  const send = (message: ToPoller): void => thread.postMessage(message);
  const ready = new Promise<void>((resolve) => {
    thread.on('message', async (message: FromPoller) => {
      if (message.type === 'ready') resolve();
      else if (message.type === 'warning') warn(message.message);
      else send({ type: 'driven', id: message.id, delayMs: await drive(message.run).catch(() => undefined) });
    });
  });
  thread.on('error', ({ message }) => warn(message));
  const ended = new Promise<void>((resolve) => thread.on('exit', () => resolve()));
  return { ready, ended, stop: () => send({ type: 'stop' }) };
}
