import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BUILT_COMMAND = fileURLToPath(new URL('../../dist/reweave.js', import.meta.url));

export interface Ending {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** One process of the built command. Its environment holds only what the test gives it, so no real key. */
export class Running {
  readonly child: ChildProcess;
  readonly ended: Promise<Ending>;
  stdout = '';
  stderr = '';

  constructor(args: string[], { cwd, env = {}, command = BUILT_COMMAND }) {
    this.child = spawn(process.execPath, [command, ...args], {
      cwd,
      env: { PATH: process.env.PATH, HOME: cwd, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    for (const name of ['stdout', 'stderr']) {
      this.child[name].setEncoding('utf8').on('data', (text) => {
        this[name] += text;
      });
    }
    this.ended = once(this.child, 'close').then(([code]) => ({ code, stdout: this.stdout, stderr: this.stderr }));
  }

  /** The first line on stdout. Rejects with what the command said if it ends without one. */
  async firstLine(): Promise<string> {
    while (!this.stdout.includes('\n')) {
      const ending = await Promise.race([once(this.child.stdout, 'data').then(() => undefined), this.ended]);
      if (ending && !ending.stdout.includes('\n')) throw new Error(`It exited with ${ending.code}: ${ending.stderr}`);
    }
    return this.stdout.slice(0, this.stdout.indexOf('\n'));
  }

  /** SIGTERM lets it drain; SIGKILL is a crash. */
  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<Ending> {
    this.child.kill(signal);
    return this.ended;
  }
}
