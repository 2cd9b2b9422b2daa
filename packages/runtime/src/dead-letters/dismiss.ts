import { refuseInput } from '@reweave/engine';
import { maskNote } from '../run/mask-note.ts';
import { audit, checkAttribution } from '../store/audit.ts';
import { checkLettersExist, type Dismissed, dismissLetters, runsOfLetters } from '../store/dead-letters.ts';
import type { ReplayServices } from './services.ts';

const LONGEST_REASON = 2000;

export interface Dismissal {
  by: string;
  reason: string;
}

function checkReason(reason: string | undefined): void {
  if (!reason?.trim()) refuseInput('Give a reason for dismissing the dead letters.');
  if (reason.length > LONGEST_REASON || reason.includes('\0'))
    refuseInput(`The reason must be text of up to ${LONGEST_REASON} characters.`);
}

/** Gives the number that were not dismissed already. Those that were keep their first reason. */
export async function dismiss(
  { store, settings, catalog }: ReplayServices,
  ids: readonly string[],
  dismissal: Dismissal,
): Promise<number> {
  const { by } = dismissal;
  checkAttribution(by, dismissal.reason);
  checkReason(dismissal.reason);
  const workflows = catalog?.list().flatMap(({ workflow }) => workflow ?? []) ?? [];
  // In one order, so that two requests cannot wait for each other's rows.
  const wanted = [...new Set(ids)].sort();
  await checkLettersExist(store, wanted);
  const reason = await maskNote({ store, settings }, dismissal.reason, await runsOfLetters(store, wanted), workflows);
  const dismissed = await dismissLetters(store.database, wanted, by, reason);
  const [first] = dismissed;
  if (first === undefined) return 0;
  const shared = (key: keyof Dismissed): string | undefined =>
    (dismissed.every((letter) => letter[key] === first[key]) && first[key]) || undefined;
  const details = { count: dismissed.length, workflow: shared('workflow'), runId: shared('runId') };
  await audit(store, { by, action: 'dismissDeadLetters', subject: first.id, reason, details });
  for (const { id } of dismissed) store.changes.publish({ topic: 'deadLetter', id });
  return dismissed.length;
}
