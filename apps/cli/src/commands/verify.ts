import { type Integrity, type Store, signRuns, verifyRun, verifyRuns } from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { settingsOf, withExistingStore } from '../project.ts';
import { formatCount } from '../terminal/format.ts';
import type { Line } from '../terminal/terminal.ts';

interface Verification {
  intact: boolean;
  runs: number;
  events: number;
  signed?: number;
  damaged: Integrity[];
}

async function verifyStore(store: Store, runId: string | undefined, sign: boolean): Promise<Verification> {
  const signed = sign ? await signRuns(store) : undefined;
  const found = { runs: 0, events: 0, signed, damaged: [] as Integrity[] };
  for await (const integrity of runId === undefined ? verifyRuns(store) : [verifyRun(store, runId)]) {
    found.runs += 1;
    found.events += integrity.events;
    if (!integrity.intact) found.damaged.push(integrity);
  }
  return { intact: found.damaged.length === 0, ...found };
}

function describe({ intact, runs, events, signed, damaged }: Verification): Line[] {
  return [
    ...(signed === undefined ? [] : [`Signed ${formatCount(signed, 'run')}.`]),
    ...damaged.map(
      ({ runId, firstBadSeq, problem }) => `Run ${runId}${firstBadSeq ? `, event ${firstBadSeq}` : ''}: ${problem}`,
    ),
    intact
      ? { text: `Intact: ${formatCount(runs, 'run')}, ${formatCount(events, 'event')}.`, style: 'green' }
      : { text: `Damaged: ${damaged.length} of ${formatCount(runs, 'run')}.`, style: 'red' },
  ];
}

export async function verifyCommand({
  args: [runId],
  options,
  terminal,
}: Invocation<{ sign?: true }>): Promise<number> {
  const settings = await settingsOf(options);
  const verification = await withExistingStore(settings, options.tenant, (store) =>
    verifyStore(store, runId, options.sign ?? false),
  );
  terminal.result(verification, describe(verification));
  return verification.intact ? EXIT.completed : EXIT.failed;
}
