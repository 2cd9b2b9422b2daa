import {
  type CommandOf,
  copyValue,
  type GateResult,
  type Input,
  type Instance,
  type Json,
  type Outcome,
  type Purpose,
  type RunState,
  rejectionOf,
} from '@reweave/engine';
import type { Assignment } from '../actions/performer.ts';
import type { Stop } from '../actions/stop.ts';
import type { CallRecorder } from '../providers/models.ts';
import type { ExchangePart } from '../store/exchanges.ts';
import { circumstancesOf } from './history.ts';
import type { RunServices } from './services.ts';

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

function judged({ spec }: Instance, result: GateResult, output: Json): { failed: boolean; output: Json } {
  return { failed: rejectionOf(spec, result) !== undefined, output };
}
