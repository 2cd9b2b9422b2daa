import { isDeepStrictEqual } from 'node:util';
import {
  type CommandOf,
  choose,
  copyValue,
  type Escalation,
  type GateResult,
  type Input,
  type Instance,
  isJsonObject,
  type Json,
  type JsonObject,
  jobOf,
  modelBreakersOf,
  type Outcome,
  type Purpose,
  type Request,
  ReweaveError,
  type RunState,
  rejectionOf,
  resumeOf,
  shownWithOf,
} from '@reweave/engine';
import type { Assignment } from '../actions/performer.ts';
import { Stop } from '../actions/stop.ts';
import type { Breakers } from '../breakers/breakers.ts';
import type { CallRecorder } from '../providers/models.ts';
import type { ExchangePart } from '../store/exchanges.ts';
import { holds, keepHidden, MASK, strayMask } from '../values/references.ts';
import { complaintOfFields } from '../workflows/skill-input.ts';
import { circumstancesOf } from './history.ts';
import type { RunServices } from './services.ts';

// Asks the performer, and puts what it says as the engine wants it.

/** What a command in flight needs of the driver that ordered it. */
export interface WorkDriver {
  state: RunState;
  fence: number;
  recorder(nodeId: string, purpose: Purpose): CallRecorder;
  recordExchange(nodeId: string, part: ExchangePart): void;
}

export const PURPOSES = {
  pace: 'ACTION',
  perform: 'ACTION',
  check: 'CHECK',
  review: 'REVIEW',
  plan: 'PLAN',
  undo: 'UNDO',
} as const satisfies Record<string, Purpose>;

export function assignmentOf(driver: WorkDriver, nodeId: string, purpose: Purpose, stop: Stop): Assignment {
  const { head, workflow } = driver.state;
  const recordExchange = purpose === 'ACTION' ? (part: ExchangePart) => driver.recordExchange(nodeId, part) : undefined;
  return copyValue(driver.state, 'input', {
    runId: head.id,
    workflow,
    input: null,
    fence: driver.fence,
    stop,
    recorder: driver.recorder(nodeId, purpose),
    recordExchange,
  });
}

export async function performed(
  services: RunServices,
  state: RunState,
  nodeId: string,
  outcome: Outcome,
): Promise<Input> {
  if (outcome.type === 'held') return { type: 'performed', nodeId, outcome };
  const node = state.nodes.get(nodeId) as Instance;
  const found = outcome.type === 'output' ? judged(node, outcome, outcome.output) : { failed: 'failure' in outcome };
  return { type: 'performed', nodeId, outcome, circumstances: await circumstancesOf(services, state, node, found) };
}

export async function examined(
  services: RunServices,
  state: RunState,
  work: CommandOf<'pace' | 'check' | 'review' | 'plan'>,
  assignment: Assignment,
): Promise<Input> {
  const { performer } = services;
  const nodeId = work.job.node.id;
  const node = state.nodes.get(nodeId) as Instance;
  switch (work.type) {
    case 'pace':
      if (work.route) await services.routes.ofStep(work.route, assignment, nodeId).wait(assignment.stop.signal);
      if (work.rate)
        await services.pacer.wait(
          { name: `skill:${node.spec.method.skill}`, rate: work.rate, amount: 1 },
          assignment.stop.signal,
          state.workflow.name,
        );
      return { type: 'paced', nodeId };
    case 'check': {
      const result = await performer.check(work, assignment);
      const circumstances = await circumstancesOf(services, state, node, judged(node, result, work.output));
      return { type: 'checked', nodeId, result, circumstances };
    }
    case 'review': {
      const verdicts = await performer.review(work, assignment);
      const circumstances = await circumstancesOf(services, state, node, { failed: true, output: work.output });
      return { type: 'reviewed', nodeId, verdicts, circumstances };
    }
    case 'plan':
      return { type: 'planned', nodeId, ...(await performer.plan(work, assignment)) };
  }
}

/**
 * An output that a person supplies passes the node's whole gate, which takes I/O, before the engine hears of it. Gives
 * nothing if the signal cut that short.
 */
export async function vetted(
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

function judged({ spec }: Instance, result: GateResult, output: Json): { failed: boolean; output: Json } {
  return { failed: rejectionOf(spec, result) !== undefined, output };
}
