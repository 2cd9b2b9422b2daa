import { existsSync } from 'node:fs';
import { type RunningServer, type ServerOptions, startServer } from '@reweave/api';
import { pino } from 'pino';
import { shipped } from './installation.ts';
import type { Invocation } from './invocation.ts';
import { surviveStrayErrors } from './stray-errors.ts';
import type { Line } from './terminal/terminal.ts';

export type ServerInvocation<Options = unknown> = Invocation<Options & { host: string; port: number }>;

/** Starts the server and says where it is. `about` goes between the address and the sign-in link. */
export async function startAndAnnounce(
  { options: { host, port, tenant }, terminal }: ServerInvocation,
  project: Pick<ServerOptions, 'settings' | 'demo'>,
  about: Line[] = [],
): Promise<RunningServer> {
  const log = pino({ level: project.demo ? 'warn' : 'info' }, process.stderr);
  surviveStrayErrors((message) => log.error(message));
  const built = shipped('dist/console');
  const consoleDirectory = existsSync(built) ? built : undefined;
  const server = await startServer({ ...project, host, port, tenant, log, consoleDirectory });

  const [url, signInLink] = [server.url, await server.signInLink()];
  terminal.result({ url, signInLink }, [
    { text: `Reweave is at ${url}, with its API at /graphql.`, style: 'green' },
    ...about,
    '',
    `Sign in with this link, which works once: ${signInLink}`,
  ]);
  return server;
}
