import { ReweaveError, type RunRecords } from '@reweave/engine';
import {
  DEFAULT_LIMITS,
  type Limits,
  MINUTE_MS,
  openCatalog,
  openRuntime,
  type Runtime,
  type RunView,
} from '@reweave/runtime';
import type { Client } from './client/client.ts';
import { connect } from './client/connect.ts';
import { clientOver } from './client/create-client.ts';
import { poll } from './client/poll.ts';
import { drive } from './drive.ts';
import { exitCodeOf } from './exit-codes.ts';
import type { CommonOptions, Invocation } from './program.ts';
import { BY, requireTenant, settingsOf } from './project.ts';
import { describeView, type Letter, printRun } from './terminal/run-report.ts';
import type { Terminal } from './terminal/terminal.ts';

/** The options of a command that acts on the project's data or, with `url`, on a server's. */
export interface TargetOptions {
  url?: string;
}

/** A server's `retry.maxWait` is not known here, so a timer is sat out up to its default. */
const LONGEST_TIMER_MS = 10 * MINUTE_MS;

export function remoteClient({ url, config, data, tenant }: CommonOptions & TargetOptions): Client | undefined {
  if (url === undefined) return undefined;
  if (config !== undefined || data !== undefined || tenant !== 'default') {
    throw new ReweaveError(
      'BAD_USER_INPUT',
      'With --url the token decides whose data is used. Leave out --config, --data and --tenant.',
    );
  }
  return clientOver(connect(url, process.env.REWEAVE_TOKEN));
}

export async function limitsOf(options: CommonOptions & TargetOptions): Promise<Limits> {
  return options.url === undefined ? (await settingsOf(options)).limits : DEFAULT_LIMITS;
}

async function inProcess<T>(runtime: Runtime, use: (client: Client) => Promise<T>): Promise<T> {
  const { openInProcess } = await import('@reweave/api');
  const api = openInProcess(runtime, await openCatalog(runtime.settings), BY);
  return use(clientOver(api.execute)).finally(api.close);
}

export async function withClient<T>(
  options: CommonOptions & TargetOptions,
  use: (client: Client) => Promise<T>,
): Promise<T> {
  const remote = remoteClient(options);
  if (remote) return use(remote);
  const settings = await settingsOf(options);
  await requireTenant(settings, options.tenant);
  const runtime = await openRuntime({ settings, tenant: options.tenant, mode: 'command' });
  return inProcess(runtime, use).finally(() => runtime.close());
}

function waitsLong({ nodes }: RunView): boolean {
  return nodes.every(({ waitsFor }) => {
    const isSoon = waitsFor?.until && Date.parse(waitsFor.until) < Date.now() + LONGEST_TIMER_MS;
    return !isSoon && waitsFor?.kind !== 'WORKER';
  });
}

function rested({ runs }: Client, id: string): Promise<RunView> {
  return poll(async () => {
    const run = await runs.wait(id, { until: ['PAUSED', 'WAITING'] });
    return run.status !== 'WAITING' || waitsLong(run) ? run : undefined;
  });
}

export async function printRemoteRun(
  terminal: Terminal,
  client: Client,
  run: RunView,
  detail: { full: boolean },
): Promise<void> {
  const query =
    'query($id: ID!) { letters: deadLetters(filter: { runId: $id, recovered: false }) { nodes { id message } } }';
  const { letters } = await client.graphql<{ letters: { nodes: Letter[] } }>(query, { id: run.id });
  terminal.result(run, describeView(run, letters.nodes, detail));
}

/** Prints the run that `act` names once it is at rest, and gives the exit code that `run` would. */
export async function actOnRun(
  invocation: Invocation<TargetOptions>,
  act: (client: Client) => Promise<string>,
): Promise<{ exitCode: number; status: RunView['status'] }> {
  const { options, terminal } = invocation;
  const remote = remoteClient(options);
  if (remote) {
    const run = await rested(remote, await act(remote));
    await printRemoteRun(terminal, remote, run, { full: false });
    return { exitCode: exitCodeOf([run.status]), status: run.status };
  }
  const settings = await settingsOf(options);
  await requireTenant(settings, options.tenant);
  const begin = async (runtime: Runtime): Promise<string[]> => [await inProcess(runtime, act)];
  const { runs, exitCode } = await drive(settings, invocation, begin, 'command');
  const records = runs[0] as RunRecords;
  printRun(terminal, records, { full: false });
  return { exitCode, status: records.head.status };
}
