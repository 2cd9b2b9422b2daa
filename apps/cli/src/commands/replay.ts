import { ReweaveError } from '@reweave/engine';
import { isReplaySettled, parseInput, type ReplayJob } from '@reweave/runtime';
import type { Client } from '../client/client.ts';
import { poll } from '../client/poll.ts';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../program.ts';
import { settingsOf } from '../project.ts';
import { stopRequested } from '../signals.ts';
import { surviveStrayErrors } from '../stray-errors.ts';
import { limitsOf, type TargetOptions, withClient } from '../target.ts';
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

interface Job extends Pick<ReplayJob, 'id' | 'status' | 'total' | 'succeeded' | 'failed' | 'skipped' | 'waiting'> {
  items: { nodes: { status: string; runId: string | null; message: string | null }[] };
}

const PREVIEW = `query($input: ReplayInput!) {
  preview: replayPreview(input: $input) {
    plan unknownOutcomes items { deadLetter { id } action reason reusedNodeIds rerunNodeIds warnings }
  }
}`;
const START = 'mutation($input: ReplayInput!) { started: replayDeadLetters(input: $input) { id } }';
const JOB = `query($id: ID!) {
  job: replay(id: $id) { id status total succeeded failed skipped waiting items { nodes { status runId message } } }
}`;

function planLines({ deadLetter, reason, reusedNodeIds, rerunNodeIds, warnings }: Plan): string[] {
  const work = `runs ${rerunNodeIds.join(', ') || 'no node'}, and reuses ${reusedNodeIds.join(', ') || 'none'}`;
  return [`${deadLetter.id}: ${oneLine(reason ?? work)}`, ...warnings.map((warning) => `  ${oneLine(warning)}`)];
}

function settled({ graphql }: Client, id: string, signal: AbortSignal): Promise<Job> {
  return poll(async () => {
    const { job } = await graphql<{ job: Job }>(JOB, { id });
    return signal.aborted || isReplaySettled(job) ? job : undefined;
  });
}

function jobLines({ total, succeeded, items }: Job): string[] {
  const rows = items.nodes.map(({ status, runId, message }) => [
    status.toLowerCase(),
    runId ?? '',
    oneLine(message ?? ''),
  ]);
  return [`${succeeded} of ${total} recovered.`, ...table(rows)];
}

export async function replay({ args, options, terminal }: Invocation<ReplayOptions>): Promise<number> {
  const edited =
    options.input === undefined ? undefined : parseInput(options.input, 'The input', await limitsOf(options));
  const input = { ids: args, input: edited };
  const stop = new AbortController();
  if (options.url === undefined) {
    surviveStrayErrors((message) => terminal.note(message));
    void stopRequested(terminal, await settingsOf(options)).then((exitCode) => stop.abort(exitCode));
  }
  return withClient(options, async (client) => {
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
    const job = await settled(client, started.id, stop.signal);
    terminal.result({ ...job, items: job.items.nodes }, jobLines(job));
    if (stop.signal.aborted) return stop.signal.reason;
    if (job.failed + job.skipped > 0) return EXIT.failed;
    return job.waiting > 0 ? EXIT.paused : EXIT.completed;
  });
}
