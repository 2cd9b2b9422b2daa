import { ReweaveError } from '@reweave/engine';
import { driveWaitingRuns, openRuntime, parseInput, type ReplayJob, type Runtime } from '@reweave/runtime';
import type { Client } from '../client/client.ts';
import { poll } from '../client/poll.ts';
import { type Connection, pageOf, readAll } from '../client/queries.ts';
import { EXIT } from '../exit-codes.ts';
import { interruptible } from '../interruption.ts';
import type { Invocation } from '../invocation.ts';
import { openTarget, type TargetOptions, withClientOf } from '../target.ts';
import { table } from '../terminal/format.ts';
import { oneLine } from '../terminal/printable.ts';

interface ReplayOptions extends TargetOptions {
  input?: string;
  preview?: boolean;
  yes?: boolean;
}

interface Plan {
  deadLetter: { id: string };
  reason: string | null;
  reusedNodeIds: string[];
  rerunNodeIds: string[];
  warnings: string[];
}

interface Preview {
  plan: string;
  unknownOutcomes: number;
  items: Plan[];
}

interface Job
  extends Pick<ReplayJob, 'id' | 'status' | 'total' | 'succeeded' | 'failed' | 'skipped' | 'running' | 'waiting'> {
  atRest: boolean;
}

interface Outcome {
  status: string;
  runId: string | null;
  message: string | null;
}

const OUTCOMES_A_PAGE = 100;

const PREVIEW = `query($input: ReplayInput!) {
  preview: replayPreview(input: $input) {
    plan unknownOutcomes items { deadLetter { id } action reason reusedNodeIds rerunNodeIds warnings }
  }
}`;
const START = 'mutation($input: ReplayInput!) { started: replayDeadLetters(input: $input) { id } }';
const JOB = `query($id: ID!) {
  job: replay(id: $id) { id status total succeeded failed skipped running waiting atRest }
}`;
const OUTCOMES = `query($id: ID!, $first: Int!, $after: String) {
  job: replay(id: $id) {
    page: items(first: $first, after: $after) { nodes { status runId message } pageInfo { hasNextPage endCursor } }
  }
}`;

function planLines({ deadLetter, reason, reusedNodeIds, rerunNodeIds, warnings }: Plan): string[] {
  const work = `runs ${rerunNodeIds.join(', ') || 'no node'}, and reuses ${reusedNodeIds.join(', ') || 'none'}`;
  return [`${deadLetter.id}: ${oneLine(reason ?? work)}`, ...warnings.map((warning) => `  ${oneLine(warning)}`)];
}

/** With no server, this process's own runtime has to wake the runs whose timers end. */
function settled({ graphql }: Client, id: string, runtime?: Runtime, signal?: AbortSignal): Promise<Job> {
  const rested = poll(async () => {
    const { job } = await graphql<{ job: Job }>(JOB, { id });
    return signal?.aborted || job.atRest ? job : undefined;
  });
  if (!runtime) return rested;
  const done = new AbortController();
  const driving = poll<never>(() => driveWaitingRuns(runtime, id), done.signal);
  return Promise.race([rested, driving]).finally(() => done.abort());
}

function outcomesOf({ graphql }: Client, id: string): Promise<Outcome[]> {
  return readAll(async (first, after) => {
    const { job } = await graphql<{ job: Connection<Outcome> }>(OUTCOMES, { id, first, after });
    return pageOf(job);
  }, OUTCOMES_A_PAGE);
}

function jobLines({ total, succeeded }: Job, items: Outcome[]): string[] {
  const rows = items.map(({ status, runId, message }) => [status.toLowerCase(), runId ?? '', oneLine(message ?? '')]);
  return [`${succeeded} of ${total} recovered.`, ...table(rows)];
}

export async function replayCommand({ args, options, terminal }: Invocation<ReplayOptions>): Promise<number> {
  const target = await openTarget(options);
  const edited = options.input === undefined ? undefined : parseInput(options.input, 'The input', target.limits);
  const input = { ids: args, input: edited };
  // A server goes on with the replay, so there Ctrl-C needs no draining.
  const signal = target.kind === 'data' ? interruptible(terminal, target.settings).signal : undefined;
  const replay = async (client: Client, runtime?: Runtime): Promise<number> => {
    const { preview } = await client.graphql<{ preview: Preview }>(PREVIEW, { input });
    const plans = preview.items.flatMap(planLines);
    if (options.preview) {
      terminal.result(preview, plans);
      return EXIT.completed;
    }
    terminal.note(...plans);
    if (preview.unknownOutcomes > 0 && !options.yes) {
      throw new ReweaveError(
        'CONFLICT',
        'This would repeat an action that may already have had its effect. Check that it has not, then add --yes.',
      );
    }
    const { started } = await client.graphql<{ started: { id: string } }>(START, {
      input: { ...input, plan: preview.plan },
    });
    const job = await settled(client, started.id, runtime, signal);
    const items = await outcomesOf(client, job.id);
    terminal.result({ ...job, items }, jobLines(job, items));
    if (signal?.aborted) return signal.reason;
    if (job.failed + job.skipped > 0) return EXIT.failed;
    return job.running > 0 ? EXIT.paused : EXIT.completed;
  };
  if (target.kind === 'server') return replay(target.client);
  const runtime = await openRuntime({ settings: target.settings, tenant: target.tenant, mode: 'command' });
  return withClientOf(runtime, (client) => replay(client, runtime)).finally(() => runtime.close());
}
