import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { BUILT_COMMAND, type Ending, Running } from './command.ts';
import { Served } from './served.ts';

/** Settings under which back-offs and leases cost a test no time. */
export const QUICK = { retry: { delay: '10ms', maxDelay: '50ms' }, lease: '2s' };

let tokens = 0;

/** A project in a scratch folder, and the processes started in it. In a test, get one from `scratchProject`. */
export class Project {
  readonly directory = realpathSync(mkdtempSync(join(tmpdir(), 'reweave test ')));
  /** What its commands get as their environment, besides PATH and HOME. */
  readonly env: Record<string, string> = {};
  command = BUILT_COMMAND;
  readonly #processes: Running[] = [];

  path(name: string): string {
    return join(this.directory, name);
  }

  /** Writes anything but text and bytes as JSON, which is YAML too. Gives the name back. */
  write(name: string, content: unknown): string {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(this.path(name), isRaw ? content : JSON.stringify(content, null, 1));
    return name;
  }

  /** Empty if there is no such file. */
  read(name: string): string {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), 'utf8') : '';
  }

  settings(settings: object = {}): void {
    this.write('reweave.yaml', { ...QUICK, ...settings });
  }

  workflow(name: string, definition: object | string): string {
    return this.write(`workflows/${name}.yaml`, definition);
  }

  start(...args: string[]): Running {
    const running = new Running(args, { cwd: this.directory, env: this.env, command: this.command });
    this.#processes.push(running);
    return running;
  }

  exec(...args: string[]): Promise<Ending> {
    return this.start(...args).ended;
  }

  /** Runs a command with `--json`. */
  async json(...args: string[]) {
    const ending = await this.exec(...args, '--json');
    if (!ending.stdout) throw new Error(`It exited with ${ending.code} and printed no JSON: ${ending.stderr}`);
    return { ...ending, value: JSON.parse(ending.stdout) };
  }

  async token(role = 'admin', ...args: string[]): Promise<string> {
    tokens += 1;
    const { code, stdout, stderr } = await this.exec(
      'token',
      'create',
      '--name',
      `${role}-${tokens}`,
      '--role',
      role,
      ...args,
    );
    if (code !== 0) throw new Error(stderr);
    return stdout.trim();
  }

  /** On a free port, unless one is given: restart with `serve(served.port)`. */
  serve(port = 0): Promise<Served> {
    return this.#listen(['serve', '--port', String(port)]);
  }

  demo(): Promise<Served> {
    return this.#listen(['demo', '--port', '0', '--no-open'], ['--data', this.path('demo')]);
  }

  async #listen(command: string[], where: string[] = []): Promise<Served> {
    const running = this.start(...command, ...where, '--json');
    const { url, signInLink, error } = JSON.parse(await running.firstLine());
    if (error) throw new Error(error.message);
    return new Served(running, url, signInLink, await this.token('admin', ...where));
  }

  async close(): Promise<void> {
    await Promise.all(this.#processes.map((running) => running.stop('SIGKILL')));
    rmSync(this.directory, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A project with quick settings and these files, which is closed when the current test ends. */
export function scratchProject(files: Record<string, unknown> = {}): Project {
  const project = new Project();
  onTestFinished(() => project.close());
  project.settings();
  for (const [name, content] of Object.entries(files)) project.write(name, content);
  return project;
}
