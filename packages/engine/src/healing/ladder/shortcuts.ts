// What is known of a failure from earlier runs takes the ladder straight to the repair that mends it.
import { EARLY, FAILED_RUNS, type Lesson, RETRY_EVERY } from '../../model/records/lesson.ts';
import type { Repair } from '../../model/records/repair.ts';
import { named } from '../../model/words.ts';
import { objectionTo } from './guards.ts';
import { approvedKeys, rememberedRepair } from './memory.ts';
import { authorOf, substituteModelsFor } from './models.ts';
import { switchModel } from './remedies.ts';
import type { Move, Situation } from './situation.ts';
import { modelIn, repairIdOf, troubleOf } from './trials.ts';

/** A move ahead of its turn, and why the levels below it pass. */
export interface Shortcut {
  move: Move;
  reason: string;
}

const REMEMBERED = 'A person chose to remember a fix for this failure, so that is applied at once.';

function isOpen({ state, node, climb }: Situation, move: Move): boolean {
  if ('ask' in move) return move.ask === 'plan';
  return !(move.key && climb.tried.includes(move.key)) && !objectionTo(state, node, move);
}

/** A level offers only the next model. One further on is reached by way of that, so it is put in that one's place too. */
function* withFurtherModels(situation: Situation, moves: Iterable<Move>): Generator<Move> {
  const { state, node } = situation;
  for (const move of moves) {
    yield move;
    if ('ask' in move || modelIn(move) === undefined) continue;
    for (const { id, tier } of substituteModelsFor(state, node)) {
      const atFirstLevel = tier > (authorOf(state, node)?.tier ?? Infinity) ? 'HIGHER_TIER' : 'OTHER_MODEL';
      const strategy = move.level === 1 ? atFirstLevel : move.strategy;
      yield* switchModel(situation, id, { level: move.level, strategy, key: `model:${id}` });
    }
  }
}

function describe(move: Repair): string {
  const model = modelIn(move);
  return model === undefined ? named(move.strategy) : `the move to ${named(model)}`;
}

function passOver(situation: Situation, lesson: Lesson, moves: Move[]): Shortcut | undefined {
  const isIn = (list: string[], move: Move): boolean => list.includes(repairIdOf(situation, move));
  const passed: Repair[] = [];
  for (const [place, move] of moves.entries()) {
    const isKnown = isIn(lesson.helpful, move) || isIn(lesson.doubtful, move);
    if (!isKnown && !('ask' in move) && isIn(lesson.useless, move)) passed.push(move);
    if (passed.length === 0) return undefined;
    if (!isKnown) continue;
    if (!moves.slice(place).some((later) => isIn(lesson.helpful, later))) return undefined;
    const useless = [...new Set(passed.map(describe))].join(' and ');
    const reason = `Passed over ${useless}, which failed on this in each of the last ${FAILED_RUNS} runs that tried it, while a later repair helped. It is tried again every ${RETRY_EVERY}th run.`;
    const replacement = passed.find(({ changes }) => changes.some(({ type }) => type === 'REPLACE_NODE'));
    if ('ask' in move || !replacement || !move.key || modelIn(move) !== undefined) return { move, reason };
    // It may have helped only on top of that replacement, so it keeps its usual turn too.
    const early = { ...move, key: EARLY + move.key };
    if (!isOpen(situation, early)) return undefined;
    if (!isIn(lesson.useless, early)) return { move: early, reason };
    return replacement === passed[0] ? undefined : { move: replacement, reason };
  }
  return undefined;
}

/** `offers` gives the moves of all levels, in order. It is not called unless something is known of the failure. */
export function shortcutOf(situation: Situation, offers: () => Iterable<Move>): Shortcut | undefined {
  const open = (moves: Iterable<Move>): Move[] => [...moves].filter((move) => isOpen(situation, move));
  const keys = approvedKeys(situation);
  const approved =
    keys.length > 0 ? open(offers()).find((move) => 'key' in move && keys.includes(move.key ?? '')) : undefined;
  const remembered = rememberedRepair(situation) ?? approved;
  if (remembered) return { move: remembered, reason: REMEMBERED };
  const trouble = troubleOf(situation);
  const lesson = situation.climb.circumstances.lessons?.find(
    ({ subject, failure }) => subject === trouble?.subject && failure === trouble.failure,
  );
  return lesson && passOver(situation, lesson, open(withFurtherModels(situation, offers())));
}
