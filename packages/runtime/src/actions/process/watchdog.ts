import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/** Each line lists the groups that are running. Its input ends when this process does, however that comes about. */
const SCRIPT = 'while read -r line; do groups=$line; done; for group in $groups; do kill -s KILL -- "-$group"; done';

const groups = new Set<number>();
let watchdog: Socket | undefined;

function startWatchdog(): Socket {
  const child = spawn('/bin/sh', ['-c', SCRIPT], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    cwd: '/',
    env: {},
  });
  const input = child.stdin as Socket;
  // Without it recovery still ends a dead owner's children, only later. The next step starts another.
  const forget = (): void => {
    if (watchdog === input) watchdog = undefined;
  };
  child.on('error', forget).on('exit', forget).unref();
  return input.on('error', forget).unref();
}

function report(): void {
  watchdog ??= startWatchdog();
  watchdog.write(`${[...groups].join(' ')}\n`);
}

/** Has the process group ended if this process is killed. Returns a function to call once the group is gone. */
export function endWithUs(group: number): () => void {
  groups.add(group);
  report();
  return () => {
    groups.delete(group);
    report();
  };
}
