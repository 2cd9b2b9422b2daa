import { setTimeout as sleep } from 'node:timers/promises';
import { Running } from '../support/command.ts';

/** Real `reweave serve` processes on one data directory, and a client of whichever are up. */
export class Servers {
  kills = 0;
  readonly #urls = new Map<Running, string | undefined>();
  readonly #logs: string[] = [];

  constructor(
    private readonly directory: string,
    private readonly token: string,
  ) {}

  /** What any of them logged as an error. */
  get errors(): string[] {
    return this.#logs.flatMap((log) => log.split('\n')).filter((line) => /"level":(50|60|"error"|"fatal")/.test(line));
  }

  start(): { server: Running; listening: Promise<void> } {
    const server = new Running(['serve', '--port', '0', '--json'], { cwd: this.directory });
    this.#urls.set(server, undefined);
    void server.ended.then(({ stderr }) => {
      this.#urls.delete(server);
      this.#logs.push(stderr);
    });
    const listening = server.firstLine().then(async (line) => {
      const { url, error } = JSON.parse(line);
      if (error) throw new Error(error.message);
      if (this.#urls.has(server)) this.#urls.set(server, url);
      // Its first answer is slow, and on a busy machine it would die before it had done any work.
      await this.#ask(url, '{ runs(first: 1) { nodes { id } } }');
    });
    return { server, listening };
  }

  /** Starts a server and kills it, again and again. One in eight may die while it starts up and recovers. */
  async torment(kills: number, signal?: AbortSignal): Promise<void> {
    while (this.kills < kills && !signal?.aborted) {
      this.kills += 1;
      const { server, listening } = this.start();
      const early = Math.random() < 1 / 8 ? [sleep(Math.random() * 1500)] : [];
      await Promise.race([listening.then(() => sleep(Math.random() * 2000)), ...early]);
      const { code, stderr } = await server.stop('SIGKILL');
      if (code !== null) throw new Error(`A server ended by itself, with ${code}: ${stderr}`);
    }
  }

  /** Gives no reply if no server is up, or if the one that was asked has died. */
  async post(query: string, input: object) {
    const urls = [...this.#urls.values()].filter(Boolean);
    return urls.length > 0 ? this.#ask(urls[Math.floor(Math.random() * urls.length)], query, { input }) : undefined;
  }

  #ask(url: string, query: string, variables?: object) {
    const request = {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${this.token}` },
      body: JSON.stringify({ query, variables }),
    };
    return fetch(new URL('/graphql', url), request)
      .then((response) => response.json())
      .catch(() => undefined);
  }

  async stop(signal: NodeJS.Signals): Promise<void> {
    await Promise.all([...this.#urls.keys()].map((server) => server.stop(signal)));
  }
}
