import { ReweaveError } from '@reweave/engine';
import { isReplaySettled, parseInput, type ReplayJob } from '@reweave/runtime';
import type { Client } from '../client/client.ts';
import { poll } from '../client/poll.ts';
import { EXIT } from '../exit-codes.ts';
import { interruptible } from '../interruption.ts';
import type { Invocation } from '../invocation.ts';
import { openTarget, type TargetOptions, withClient } from '../target.ts';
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

function settled({ graphql }: Client, id: string, signal?: AbortSignal): Promise<Job> {
  return poll(async () => {
    const { job } = await graphql<{ job: Job }>(JOB, { id });
    return signal?.aborted || isReplaySettled(job) ? job : undefined;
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

export async function replayCommand({ args, options, terminal }: Invocation<ReplayOptions>): Promise<number> {
  const target = await openTarget(options);
  const edited = options.input === undefined ? undefined : parseInput(options.input, 'The input', target.limits);
  const input = { ids: args, input: edited };
  // A server goes on with the replay, so there Ctrl-C needs no draining.
  const signal = target.kind === 'data' ? interruptible(terminal, target.settings).signal : undefined;
  return withClient(target, async (client) => {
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
    const job = await settled(client, started.id, signal);
    terminal.result({ ...job, items: job.items.nodes }, jobLines(job));
    if (signal?.aborted) return signal.reason;
    if (job.failed + job.skipped > 0) return EXIT.failed;
    return job.waiting > 0 ? EXIT.paused : EXIT.completed;
  });
}
