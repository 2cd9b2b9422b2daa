// What a command acts on: the project's data or, with `--url`, a server.
import { COMMAND_LINE, ReweaveError } from '@reweave/engine';
import { DEFAULT_LIMITS, type Limits, openCatalog, openRuntime, type Runtime, type Settings } from '@reweave/runtime';
import type { Client } from './client/client.ts';
import { clientOver } from './client/create-client.ts';
import { executeOverHttp } from './client/http.ts';
import type { CommonOptions } from './invocation.ts';
import { existingSettings } from './project.ts';

export interface TargetOptions {
  url?: string;
}

export interface ServerTarget {
  kind: 'server';
  url: string;
  client: Client;
  /** The defaults, as the server's own are not known here. */
  limits: Limits;
}

export interface DataTarget {
  kind: 'data';
  settings: Settings;
  /** It exists. */
  tenant: string;
  limits: Limits;
}

export type CommandTarget = ServerTarget | DataTarget;

export async function openTarget(options: CommonOptions & TargetOptions): Promise<CommandTarget> {
  const { url, config, data, tenant } = options;
  if (url === undefined) {
    const settings = await existingSettings(options);
    return { kind: 'data', settings, tenant, limits: settings.limits };
  }
  if (config !== undefined || data !== undefined || tenant !== 'default') {
    throw new ReweaveError(
      'BAD_USER_INPUT',
      'With --url the token decides whose data is used. Leave out --config, --data and --tenant.',
    );
  }
  return {
    kind: 'server',
    url,
    client: clientOver(executeOverHttp(url, process.env.REWEAVE_TOKEN)),
    limits: DEFAULT_LIMITS,
  };
}

/** The API of an open runtime, with no server. */
export async function withClientOf<T>(runtime: Runtime, use: (client: Client) => Promise<T>): Promise<T> {
  const { openInProcess } = await import('@reweave/api');
  const api = openInProcess(runtime, await openCatalog(runtime.settings), COMMAND_LINE);
  return use(clientOver(api.execute)).finally(api.close);
}

export async function withClient<T>(target: CommandTarget, use: (client: Client) => Promise<T>): Promise<T> {
  if (target.kind === 'server') return use(target.client);
  const runtime = await openRuntime({ settings: target.settings, tenant: target.tenant, mode: 'command' });
  return withClientOf(runtime, use).finally(() => runtime.close());
}
