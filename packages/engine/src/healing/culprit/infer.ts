// Blame that no tool has asked for. The suspect climbs the ladder as for any rejected answer.
import { lineOf, nodeOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import { builtOn } from '../../core/invalidate.ts';
import { resumeOf } from '../../core/phase.ts';
import type { RunState } from '../../core/state.ts';
import type { Turn } from '../../core/turn.ts';
import type { Circumstances } from '../../model/diagnosis.ts';
import type { Failure } from '../../model/failure.ts';
import { fingerprint, wayOf } from '../../model/fingerprint.ts';
import { named } from '../../model/words.ts';
import { findingOf } from '../diagnosis/setback.ts';
import { sharedObstacle } from '../ladder/guards.ts';
import { climbLadder } from '../ladder/ladder.ts';
import { judgeRepairs, keepRepairs } from '../mutations/judge.ts';
import { fieldsReadFrom, formatPath } from './reads.ts';
import { type Suspect, traceFailure } from './suspects.ts';
import { accuserKeyOf, accuserNamed, hasMovedOn, suspicionsBy, valuesDigestOf } from './suspicion.ts';

interface Inference extends Suspect {
  isGap: boolean;
  /** Steps in flight on its output that could not be taken back. Whether they take effect decides what can be redone. */
  awaited: string[];
}

const isUnderSuspicion = ({ phase, escalationId }: Instance): boolean => phase.type !== 'Done' || !!escalationId;

function isCleared({ node }: Suspect, accuser: Instance | undefined): boolean {
  return node.climb?.cleared?.includes(accuserKeyOf(accuser)) ?? false;
}

function hasOwnWayOut(state: RunState, { spec }: Instance): boolean {
  return !!spec.alternatives?.length || [...lineOf(state, spec.id)].some((one) => one.spec.optional);
}

/**
 * The model to ask again, if any. Those that the failure points to go first, and equals take turns. One whose output
 * cannot be redone goes to a person, but not on a guess, nor while the node that failed has a repair of its own.
 */
function inferCulprit(turn: Turn, accuser: Instance | undefined, failure: Failure): Inference | undefined {
  const { state } = turn;
  const trace = state.workflow.repair === 'off' ? undefined : traceFailure(turn, accuser, failure);
  if (!trace) return undefined;
  const timesAsked = ({ node }: Suspect): number => suspicionsBy(accuser, node).length;
  const suspects = trace.suspects
    .filter((one) => one.node.output !== undefined && !isCleared(one, accuser))
    .sort((a, b) => Number(a.isGuess) - Number(b.isGuess) || timesAsked(a) - timesAsked(b));
  for (const suspect of suspects) {
    const inference = { ...suspect, isGap: trace.isGap, awaited: [] };
    if (isUnderSuspicion(suspect.node)) return inference;
    const bound = builtOn(state, suspect.node).filter((other) => sharedObstacle([other]));
    const isInFlight = (other: Instance): boolean => other !== accuser && other.phase.type === 'Running';
    if (bound.every(isInFlight)) return { ...inference, awaited: bound.map(({ spec }) => spec.id) };
    if (!suspect.isGuess && !(accuser && hasOwnWayOut(state, accuser))) return inference;
  }
  return undefined;
}

/** Whether a model's output may be behind the failure, which then says nothing against the node's own action. */
export function hasSuspects(turn: Turn, node: Instance, failure: Failure): boolean {
  return traceFailure(turn, node, failure)?.suspects.some((one) => !isCleared(one, node)) ?? false;
}

function complaintFor(
  turn: Turn,
  { node, paths, isGuess, isGap, evidence }: Inference,
  accuser: string,
  message: string,
): string {
  const values = isGuess ? [] : paths.map(formatPath).filter(Boolean);
  const source = `${values.length > 0 ? `${named(values)} in ` : ''}this answer`;
  if (!isGap) return `${accuser} refused a request that was built from ${source}: ${message}`;
  const fields = fieldsReadFrom(turn, node);
  const wanted = fields.map((field) => named(field)).join(', ');
  const lists = wanted.includes('[]') ? ' [] marks a list.' : '';
  const consumers = wanted && ` The steps after it read these fields: ${wanted}.${lists}`;
  return `This answer lacks what ${accuser} reads: ${message}\n\n${evidence}${consumers}`;
}

/**
 * Makes the failure the suspect's own, unless it is being repaired already, in which case the accuser goes along. Like
 * a misfit with its schema, it counts nothing against the suspect's accuracy.
 */
function suspect(
  turn: Turn,
  inference: Inference,
  accuser: Instance | undefined,
  failure: Failure,
  { fixes, lessons }: Circumstances = {},
): void {
  const { node, paths, isGuess, isGap, evidence, awaited } = inference;
  if (accuser) turn.emit('FaultTraced', { nodeId: accuser.spec.id, to: node.spec.id, awaited });
  if (awaited.length > 0 || isUnderSuspicion(node)) return;
  const by = accuserKeyOf(accuser);
  const complaint = complaintFor(turn, inference, accuserNamed(by), failure.message);
  const own: Failure = { kind: 'INVALID_OUTPUT', message: complaint, way: fingerprint(by, wayOf(failure)) };
  const finding = findingOf(turn.state, node, own, { fixes, lessons }, node.output);
  const grounds = `${accuserNamed(by)} ${isGap ? 'lacks a value from' : 'refused a request built from'} its answer. ${evidence}`;
  const setbacks = accuser?.climb?.setbacks.length ?? 0;
  const { diagnosis } = finding;
  const isFurther = (!isGuess && hasMovedOn(node, paths)) || undefined;
  if (isFurther) keepRepairs(turn, node);
  turn.emit('NodeBlamed', {
    nodeId: node.spec.id,
    ...finding,
    diagnosis: {
      ...diagnosis,
      evidence: [...diagnosis.evidence, evidence],
      ...(isGap && { signature: 'SEMANTIC_GAP' }),
    },
    accuser: accuser?.spec.id,
    suspicion: { by, complaint, grounds, paths, answer: valuesDigestOf(node, paths), isGuess, isFurther, setbacks },
  });
  if (node.climb) judgeRepairs(turn, node, node.climb);
  climbLadder(turn, node);
}

/** Goes on with a node's repair. The suspect that it waited on may have been cleared, which leaves the next. */
export function resumeRepair(turn: Turn, node: Instance): void {
  const { climb } = node;
  const inference = climb && node.output === undefined && inferCulprit(turn, node, climb.failure);
  if (inference) suspect(turn, inference, node, climb.failure, climb.circumstances);
  else climbLadder(turn, node);
}

export function awaitsOutcomes(state: RunState, node: Instance): boolean {
  const awaited = resumeOf(node) === 'ladder' ? node.climb?.awaited : undefined;
  return awaited?.some((id) => nodeOf(state, id).phase.type === 'Running') ?? false;
}

/** The workflow's `output` cannot be formed. Says whether a model has been blamed for that. */
export function blameForOutput(turn: Turn, failure: Failure): boolean {
  const inference = inferCulprit(turn, undefined, failure);
  if (!inference || isUnderSuspicion(inference.node)) return false;
  suspect(turn, inference, undefined, failure);
  return true;
}
