import {
  type CommandOf,
  choose,
  type GateResult,
  type Input,
  type Json,
  jobOf,
  type NodeState,
  type Outcome,
  type Purpose,
  type Request,
  ReweaveError,
  type RunState,
  rejectionOf,
} from '@reweave/engine';
import type { Assignment } from '../actions/performer.ts';
import type { CallRecorder } from '../providers/models.ts';
import { circumstancesOf } from './history.ts';
import type { RunServices } from './services.ts';

// Asks the performer, and puts what it says as the engine wants it.

/** A run, as the work that it has ordered sees it. */
export interface Client {
  state: RunState;
  fence: number;
  recorder(nodeId: string, purpose: Purpose): CallRecorder;
}

export function assignmentOf(client: Client, nodeId: string, purpose: Purpose, signal: AbortSignal): Assignment {
  const { head, workflow, input } = client.state;
  return { runId: head.id, workflow, input, fence: client.fence, signal, recorder: client.recorder(nodeId, purpose) };
}

export async function performed(
  services: RunServices,
  state: RunState,
  nodeId: string,
  outcome: Outcome,
): Promise<Input> {
  const node = state.nodes.get(nodeId) as NodeState;
  const found = outcome.type === 'output' ? judged(node, outcome, outcome.output) : { failed: 'failure' in outcome };
  return { type: 'performed', nodeId, outcome, circumstances: await circumstancesOf(services, state, node, found) };
}

export async function examined(
  services: RunServices,
  state: RunState,
  work: CommandOf<'check' | 'review' | 'plan'>,
  assignment: Assignment,
): Promise<Input> {
  const { performer } = services;
  const nodeId = work.job.node.id;
  const node = state.nodes.get(nodeId) as NodeState;
  switch (work.type) {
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
  { performer }: RunServices,
  client: Client,
  request: Request,
  signal: AbortSignal,
): Promise<Request | undefined> {
  if (request.type !== 'resolve' || request.decision.output === undefined) return request;
  const { state } = client;
  const { escalation, action } = choose(state, request.escalationId, request.decision);
  if (action !== 'PROVIDE_OUTPUT') return request;
  const { nodeId } = escalation;
  const node = state.nodes.get(nodeId) as NodeState;
  const assignment = assignmentOf(client, nodeId, 'CHECK', signal);
  const { output, ...result } = await performer.vet(jobOf(state, node), request.decision.output, assignment);
  const rejection = rejectionOf(node.spec, result);
  if (!rejection) return { ...request, decision: { ...request.decision, output, scores: result.scores } };
  if (signal.aborted) return undefined;
  throw new ReweaveError('BAD_USER_INPUT', `The output does not pass the gate of \`${nodeId}\`: ${rejection.message}`);
}

function judged({ spec }: NodeState, result: GateResult, output: Json): { failed: boolean; output: Json } {
  return { failed: rejectionOf(spec, result) !== undefined, output };
}
