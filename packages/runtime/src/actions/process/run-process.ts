import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import type { ChildLedger } from '../performer.ts';
import { StreamEnds } from './stream-ends.ts';
import { endWithUs } from './watchdog.ts';

/** Between the request to end and the kill. */
const GRACE_MS = 500;
/** How long to wait for output after the group has gone: a daemon that left the group may hold the pipes for good. */
const DRAIN_MS = 1000;

export interface Launch {
  command: string[];
  directory: string;
  env: NodeJS.ProcessEnv;
  stdin: string | Readable;
  /** If it succeeds, the rest of its group goes on for as long as any of it holds stdout or stderr. */
  awaitsStreams?: boolean;
  started?(): void;
  /** Is given all of stdout, and answers false to have the process killed. */
  take(chunk: Buffer): boolean;
  /** Told whenever the process has written something. */
  wrote?(streams: Streams): void;
}

export type Streams = Record<'stdout' | 'stderr', StreamEnds>;

export interface ProcessExit {
  code: number | null;
  signal: NodeJS.Signals | null;
  streams: Streams;
}

function signalGroup(group: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-group, signal);
  } catch {
    // It has ended already.
  }
}

/** Runs a process in a group of its own, and leaves nothing of that group behind. Rejects only if it never started. */
export async function runProcess(launch: Launch, children: ChildLedger, abort: AbortSignal): Promise<ProcessExit> {
  const [program = '', ...args] = launch.command;
  const child = spawn(program, args, { cwd: launch.directory, env: launch.env, detached: true });
  const group = child.pid;
  if (group === undefined) throw (await once(child, 'error'))[0];
  const releases = [endWithUs(group), children.track(group)];

  child.stdout.on('data', (chunk: Buffer) => {
    if (!launch.take(chunk)) signalGroup(group, 'SIGKILL');
  });
  const streams = { stdout: new StreamEnds(), stderr: new StreamEnds() };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].on('data', (chunk: Buffer) => {
      streams[name].add(chunk);
      launch.wrote?.(streams);
    });
  }
  // A program need not read its context.
  child.stdin.on('error', () => {});
  if (typeof launch.stdin === 'string') child.stdin.end(launch.stdin);
  // It must not go on with a part of its context.
  else launch.stdin.on('error', () => signalGroup(group, 'SIGKILL')).pipe(child.stdin);
  launch.started?.();

  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    signalGroup(group, 'SIGTERM');
    timer = setTimeout(signalGroup, GRACE_MS, group, 'SIGKILL');
  };
  abort.addEventListener('abort', stop);
  const endGroup = (): void => {
    abort.removeEventListener('abort', stop);
    clearTimeout(timer);
    signalGroup(group, 'SIGKILL');
    // The immediate lets one round of reading go first, in case the event loop was blocked all that time.
    timer = setTimeout(() => setImmediate(() => [child.stdout.destroy(), child.stderr.destroy()]), DRAIN_MS);
  };
  let isAwaited = false;
  child.once('exit', (code) => {
    isAwaited = code === 0 && launch.awaitsStreams === true && !abort.aborted;
    if (isAwaited) abort.addEventListener('abort', endGroup);
    else endGroup();
  });
  const [code, signal] = await once(child, 'close');
  abort.removeEventListener('abort', endGroup);
  if (isAwaited) endGroup();
  clearTimeout(timer);
  for (const release of releases) release();
  return { code, signal, streams };
}
