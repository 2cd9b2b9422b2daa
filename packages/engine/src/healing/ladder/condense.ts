import { pastOf } from '../../core/conversation.ts';
import { type Cut, charLimitOf, sizeOfResult } from '../../model/agent.ts';
import type { Repair } from '../../model/records/repair.ts';
import { named } from '../../model/words.ts';
import { GraphEdit } from '../mutations/graph-edit.ts';
import { repairOf } from './remedies.ts';
import type { Situation } from './situation.ts';

/** What is kept of an older result: enough for the model to tell what it was. */
const GIST = 300;
/** A cut that saves less than this share of the results is unlikely to be worth a call. */
const WORTHWHILE = 1 / 3;

interface Sized {
  turn: number;
  chars: number;
}

const totalOf = (results: Sized[]): number => results.reduce((sum, { chars }) => sum + chars, 0);

function savingOf(results: Sized[], cut: Cut): number {
  return results.reduce((sum, { turn, chars }) => sum + Math.max(chars - charLimitOf([cut], turn), 0), 0);
}

/** The mildest first: the older half of the results, all but the newest, the newest by half, and then all older ones whole. */
function cutsFor(results: Sized[], newest: number): Cut[] {
  let [half, excess] = [0, savingOf(results, { through: newest - 1, chars: GIST }) / 2];
  for (const { turn, chars } of results) {
    if (excess > 0) half = turn;
    excess -= Math.max(chars - GIST, 0);
  }
  const longest = results.reduce((most, { chars }) => Math.max(most, chars), 0);
  return [
    { through: half, chars: GIST },
    { through: newest - 1, chars: GIST },
    { through: newest, chars: Math.max(Math.floor(longest / 2), GIST) },
    { through: newest - 1, chars: 0 },
  ];
}

/** Sends less of the tool results, for a turn whose transcript has outgrown the context. The results stay on record whole. */
export function* condense({ state, node, climb: { failure } }: Situation): Generator<Repair> {
  const { id, method } = node.spec;
  const { action } = method;
  const causes = failure.causes?.map((cause) => cause.failure) ?? [failure];
  if (action.type !== 'turn' || !causes.some(({ kind }) => kind === 'CONTEXT_OVERFLOW')) return;
  const results = pastOf(state, node).flatMap(({ number: turn, results: own }) =>
    own.map((result) => ({ turn, chars: Math.min(sizeOfResult(result), charLimitOf(action.cuts, turn)) })),
  );
  const options = cutsFor(results, results.at(-1)?.turn ?? 0).map((cut) => ({ cut, saving: savingOf(results, cut) }));
  const { cut, saving } =
    options.find((option) => option.saving >= WORTHWHILE * totalOf(results)) ??
    options.reduce((best, option) => (option.saving > best.saving ? option : best));
  if (saving === 0) return;
  const cuts = [...(action.cuts ?? []).filter(({ through, chars }) => through > cut.through || chars < cut.chars), cut];
  const summary = `Condensed the tool results up to turn ${cut.through} to ${cut.chars} characters each, so that ${named(id)} sends ${saving} fewer.`;
  const edit = new GraphEdit(state).replace(id, { method: { ...method, action: { ...action, cuts } } }, summary);
  yield repairOf(edit, { level: 1, strategy: 'CONDENSE' });
}
