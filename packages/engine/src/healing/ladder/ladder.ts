import { spentLimit } from '../../core/budget.ts';
import type { Instance } from '../../core/instance.ts';
import { resumeOf } from '../../core/phase.ts';
import type { Turn } from '../../core/turn.ts';
import { isOutage } from '../../model/failure.ts';
import { type Climb, hasTriesLeft } from '../../model/records/climb.ts';
import type { Level } from '../../model/records/mutation.ts';
import type { Repair } from '../../model/records/repair.ts';
import { named } from '../../model/words.ts';
import { dropSuspicion, isSpentGuess } from '../culprit/suspicion.ts';
import { escalateFailure } from '../escalations/failure-package.ts';
import { suggestRepair } from '../escalations/open.ts';
import { applyRepair } from '../mutations/apply.ts';
import { outgrows } from '../mutations/graph-guards.ts';
import { causeOfClimb, isCompensatable, mutationsOf, revert } from '../mutations/judge.ts';
import { altersGraph } from '../mutations/log.ts';
import { replaceAgent, returnToModel } from './agents.ts';
import { askModels } from './ask.ts';
import { objectionTo, wouldThrash } from './guards.ts';
import { fixTheNode } from './level-1.ts';
import { mendStructure } from './level-2.ts';
import { findAlternative } from './level-3.ts';
import { fixTopology } from './level-4.ts';
import { rememberedApproval } from './memory.ts';
import { failOptionalParent, failOwner } from './pass-up.ts';
import { shortcutOf } from './shortcuts.ts';
import type { Move, Offers, Situation } from './situation.ts';
import { trialOf } from './trials.ts';

const LEVELS: [Level, (situation: Situation) => Offers][] = [
  [1, fixTheNode],
  [2, mendStructure],
  [3, findAlternative],
  [4, fixTopology],
];

/** The level's first move that is new and passes the guards. If it has none, it goes on record why. */
function enter(turn: Turn, situation: Situation, level: Level, offers: Offers): Move | undefined {
  const { state, node, climb } = situation;
  const refusals = new Map<string, Repair>();
  let offer = offers.next();
  for (; !offer.done; offer = offers.next()) {
    const move = offer.value;
    if ('ask' in move) return move;
    if (move.key && climb.tried.includes(move.key)) continue;
    const refusal = objectionTo(state, node, move);
    if (!refusal) return move;
    refusals.set(refusal, move);
  }
  const summary = refusals.size > 0 ? [...refusals.keys()].join(' ') : offer.value;
  if (climb.steps.some((step) => step.level === level && step.summary === summary)) return undefined;
  const refused = [...refusals.values()];
  const outgrown = refused.some(({ changes }) => outgrows(state, changes)) || undefined;
  turn.emit('LevelPassed', { nodeId: node.spec.id, level, summary, outgrown });
  if (refused.some((repair) => wouldThrash(node, repair))) {
    turn.warn('THRASHING', node.spec.id, `Repairs of ${named(node.spec.id)} kept being undone, so they were stopped.`);
  }
  return undefined;
}

function* allOffers(situation: Situation): Generator<Move> {
  for (const [, offersOf] of LEVELS) yield* offersOf(situation);
}

/** The move that earlier runs lead straight to, if any. The levels below it pass for that reason. */
function takeShortcut(turn: Turn, situation: Situation): Move | undefined {
  const { node, climb } = situation;
  const shortcut = shortcutOf(situation, () => allOffers(situation));
  if (!shortcut) return undefined;
  const { move, reason: summary } = shortcut;
  for (const [level] of LEVELS) {
    const isOnRecord = climb.steps.some((step) => step.level === level && step.summary === summary);
    if (level < ('ask' in move ? 3 : move.level) && !isOnRecord)
      turn.emit('LevelPassed', { nodeId: node.spec.id, level, summary });
  }
  return 'ask' in move ? move : { ...move, evidence: [summary, ...(move.evidence ?? [])] };
}

function nextMove(turn: Turn, situation: Situation): Move | undefined {
  let move = takeShortcut(turn, situation);
  for (const [level, offersOf] of LEVELS) move ??= enter(turn, situation, level, offersOf(situation));
  return move;
}

/** Applies the repair, or under `repair: suggest` asks a person to, unless it only retries or a person chose it before. */
export function applyOrSuggest(turn: Turn, node: Instance, climb: Climb, proposal: Repair): void {
  const isStructural = proposal.changes.some(altersGraph);
  // What a lower level offers late is a step of the level that the climb has reached.
  const level = isStructural ? (Math.max(proposal.level, climb.level) as Level) : proposal.level;
  const { state, random } = turn;
  const situation = { state, node, climb, random };
  const repair = { ...proposal, level, trial: trialOf(situation, proposal) };
  const needsApproval = state.workflow.repair === 'suggest' && isStructural && !repair.decisionId;
  const allowed = needsApproval ? rememberedApproval(situation, repair) : repair;
  if (allowed) applyRepair(turn, node, allowed, causeOfClimb(climb));
  else suggestRepair(turn, node, climb, repair);
}

/** A structural repair that errors kept from being tested must not stay once its tries are spent. */
function guardAmnesia(turn: Turn, node: Instance, climb: Climb): void {
  if (hasTriesLeft(node.spec, climb) || isOutage(climb.failure) || resumeOf(node) === 'gate') return;
  for (const repair of climb.open.toReversed()) {
    if (!mutationsOf(turn.state, repair).some(isCompensatable)) continue;
    revert(turn, node, climb, repair);
    turn.warn(
      'COMPENSATION_AMNESIA',
      node.spec.id,
      `A repair of ${named(node.spec.id)} was never seen to help, so it was undone.`,
    );
  }
}

/** Enters the levels in order until one has a move, and asks a person if none has. */
export function climbLadder(turn: Turn, node: Instance): void {
  const { state, random } = turn;
  const { climb } = node;
  if (!climb) throw new Error(`${node.spec.id} has not failed.`);
  if (isSpentGuess(node) && dropSuspicion(turn, node)) return;
  if (state.workflow.repair !== 'off' && !climb.failure.needsPerson) {
    if (resumeOf(node) !== 'gate' && spentLimit(state.head, turn.now, node)) {
      // The scheduler asks for more, and the climb goes on from here once there is some.
      turn.emit('NodeDeferred', { nodeId: node.spec.id, resume: 'ladder' });
      return;
    }
    guardAmnesia(turn, node, climb);
    const move = nextMove(turn, { state, node, climb, random });
    if (move) {
      if ('ask' in move) askModels(turn, node, climb, move.ask);
      else applyOrSuggest(turn, node, climb, move);
      return;
    }
    if (dropSuspicion(turn, node) || failOwner(turn, node, climb) || returnToModel(turn, node, climb)) return;
    if (replaceAgent(turn, node, climb) || failOptionalParent(turn, node, climb)) return;
  } else if (returnToModel(turn, node, climb)) return;
  escalateFailure(turn, node, causeOfClimb(climb));
}
