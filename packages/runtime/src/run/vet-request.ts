import { isDeepStrictEqual } from 'node:util';
import {
  choose,
  type Escalation,
  type Instance,
  isJsonObject,
  type Json,
  type JsonObject,
  jobOf,
  modelBreakersOf,
  type Request,
  ReweaveError,
  rejectionOf,
  resumeOf,
  shownWithOf,
} from '@reweave/engine';
import { Stop } from '../actions/stop.ts';
import type { Breakers } from '../breakers/breakers.ts';
import { holds, keepHidden, MASK, strayMask } from '../values/references.ts';
import { complaintOfFields } from '../workflows/skill-input.ts';
import { assignmentOf, type WorkDriver } from './answers.ts';
import type { RunServices } from './services.ts';

/**
 * An output that a person supplies passes the node's whole gate, which takes I/O, before the engine hears of it. Gives
 * nothing if the signal cut that short.
 */
export async function vetRequest(
  { performer, breakers }: RunServices,
  driver: WorkDriver,
  request: Request,
  signal: AbortSignal,
): Promise<Request | undefined> {
  if (request.type !== 'resolve') return request;
  const { state } = driver;
  const { escalation, action } = choose(state, request.escalationId, request.decision);
  const { nodeId } = escalation;
  const node = state.nodes.get(nodeId) as Instance;
  if (action === 'RETRY' && resumeOf(node) !== 'gate') await clearRoutes(breakers, node, request.decision.by);
  if (action === 'APPROVE' && isJsonObject(request.decision.with)) {
    const edits = changesOf(request.decision.with, escalation);
    const complaint = complaintOfFields(node.spec.method, edits);
    if (complaint) throw new ReweaveError('BAD_USER_INPUT', `The skill's input does not allow this: ${complaint}.`);
    return { ...request, decision: { ...request.decision, with: edits } };
  }
  if (action !== 'PROVIDE_OUTPUT' || request.decision.output === undefined) return request;
  const assignment = assignmentOf(driver, nodeId, 'CHECK', Stop.following(AbortSignal.any([signal])));
  const supplied = keepHidden(request.decision.output, node.candidate ?? node.output ?? node.rejected);
  const { output, ...result } = await performer.vet(jobOf(state, node), supplied, assignment);
  const rejection = rejectionOf(node.spec, result);
  if (!rejection) return { ...request, decision: { ...request.decision, output, scores: result.scores } };
  if (signal.aborted) return undefined;
  throw new ReweaveError('BAD_USER_INPUT', `The output does not pass the gate of \`${nodeId}\`: ${rejection.message}`);
}

/** An approver's edits, less those that only say a masked value back. */
function changesOf(edits: JsonObject, { approval }: Escalation): JsonObject {
  const shown = shownWithOf(approval);
  const isMasked = (value: Json | undefined): boolean => holds(value, (text) => text.includes(MASK));
  const changes = Object.entries(edits).filter(
    ([key, value]) => !isMasked(value) || !isDeepStrictEqual(value, shown[key]),
  );
  if (isMasked(shown) && changes.some(([, value]) => isMasked(value))) throw strayMask();
  return Object.fromEntries(changes);
}

/** A person's retry is a real try: it probes the models' open breakers, and is refused if all are forced open. */
async function clearRoutes(breakers: Breakers, node: Instance, by: string): Promise<void> {
  const refs = modelBreakersOf(node);
  await breakers.halfOpen(refs, `${by} asked for a try.`);
  const reasons = new Set<string>();
  for (let at = 0; at < refs.length; at += 2) {
    const admission = await breakers.admit(refs.slice(at, at + 2));
    if ('permit' in admission) admission.permit.release();
    if ('permit' in admission || admission.probeEnded || admission.refusal.retryAfterMs !== undefined) return;
    reasons.add(admission.refusal.message);
  }
  if (reasons.size > 0) throw new ReweaveError('CONFLICT', `No try can be made. ${[...reasons].join(' ')}`);
}
