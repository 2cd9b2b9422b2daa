// How a suspicion ends: a new answer bears it out, or it is logged as a false positive.
import { nodeOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { builtOn } from '../../core/invalidate.ts';
import type { Turn } from '../../core/turn.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { definitionIdOf } from '../../model/ids.ts';
import type { Path } from '../../model/job.ts';
import { stringifyJson } from '../../model/json.ts';
import { hasTriesLeft, type Suspicion } from '../../model/records/climb.ts';
import { named } from '../../model/words.ts';
import { uphold } from '../ladder/blame.ts';
import { sharedObstacle } from '../ladder/guards.ts';
import { dismissRepairs } from '../mutations/judge.ts';
import { valueAt } from './reads.ts';

/** When nothing points to a model, it is asked again this often, and then for as long as it has tries. */
const FEWEST_GUESSES = 2;

/** All the items and rounds of a node are one accuser. The workflow's `output` is one with no name. */
export function accuserKeyOf(accuser: Instance | undefined): string {
  return accuser ? definitionIdOf(accuser.spec.id) : '';
}

export function accuserNamed(key: string): string {
  return key ? named(key) : "the workflow's `output`";
}

export function suspicionsBy(accuser: Instance | undefined, { climb }: Instance): Suspicion[] {
  return climb?.suspicions?.filter(({ by }) => by === accuserKeyOf(accuser)) ?? [];
}

/** A digest of these values of its output. */
export function valuesDigestOf({ output }: Instance, paths: Path[]): string {
  return fingerprint(stringifyJson(paths.map((path) => valueAt(output, path) ?? null)));
}

/** Whether it has changed the values that were last in question, and none of these has been in question before. */
export function hasMovedOn(node: Instance, paths: Path[]): boolean {
  const earlier = node.climb?.suspicions ?? [];
  const last = earlier.at(-1);
  const questioned = new Set(earlier.flatMap((one) => one.paths.map(String)));
  return (
    !!last && last.answer !== valuesDigestOf(node, last.paths) && !paths.some((path) => questioned.has(String(path)))
  );
}

/** The suspicion that the node is being repaired for, if that is its present failure. */
export function presentSuspicion({ climb, output }: Instance): Suspicion | undefined {
  const suspicion = climb?.suspicions?.at(-1);
  return output !== undefined && suspicion?.complaint === climb?.failure.message ? suspicion : undefined;
}

export function isSpentGuess(node: Instance): boolean {
  const present = presentSuspicion(node);
  const guesses = node.climb?.suspicions?.filter(({ by, isGuess }) => by === present?.by && isGuess) ?? [];
  if (!present?.isGuess || !node.climb) return false;
  return guesses.length > FEWEST_GUESSES && !hasTriesLeft(node.spec, node.climb);
}

/**
 * No new answer has helped, so the output stands and its accuser looks elsewhere. Says whether that is so: an output that
 * could not be redone has not been put to the test, and is for a person.
 */
export function dropSuspicion(turn: Turn, node: Instance): boolean {
  const present = presentSuspicion(node);
  if (!present || sharedObstacle(builtOn(turn.state, node))) return false;
  const { id } = node.spec;
  const message = `The doubt about ${named(id)} was not confirmed. No new answer of it got past ${accuserNamed(present.by)}.`;
  turn.warn('FALSE_POSITIVE', id, message);
  uphold(turn, node, present.by);
  return true;
}

/** Why it was not the node's new answer that got the accuser through, if it was not. */
function whyNotTheCause(node: Instance, accuser: Instance): string | undefined {
  const last = node.climb?.suspicions?.at(-1);
  const by = named(accuser.spec.id);
  if (last?.by !== accuserKeyOf(accuser)) return undefined;
  if (last.answer === valuesDigestOf(node, last.paths)) return `It gave the same values again, and ${by} went through.`;
  const hasFailedSince = (accuser.climb?.setbacks.length ?? 0) > last.setbacks;
  return last.isGuess && hasFailedSince ? `Its new answer did not get past ${by} by itself.` : undefined;
}

/** The accuser has got through, which clears the suspects that had no part in that. */
export function judgeSuspicions(turn: Turn, accuser: Instance): void {
  for (const node of accuser.proves?.map((id) => nodeOf(turn.state, id)) ?? []) {
    const reason = accuser.phase.type === 'Done' ? whyNotTheCause(node, accuser) : undefined;
    if (reason && dismissRepairs(turn, node, accuser))
      turn.warn('FALSE_POSITIVE', node.spec.id, `The doubt about ${named(node.spec.id)} was not confirmed. ${reason}`);
  }
}
