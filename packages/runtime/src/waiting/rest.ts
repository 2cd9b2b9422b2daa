// When a run is at rest, for those who wait for it.
import { type Escalation, isFinished, type RunRecords, type RunStatus, type Workflow, waitOf } from '@reweave/engine';

const BRIEF_MS = 5000;

/** Nothing of it is running, and it has not ended. */
export function isSuspended(status: RunStatus): boolean {
  return status === 'PAUSED' || status === 'WAITING';
}

/** A wait that ends this soon is not worth releasing the run for. */
export function briefMs({ policy }: Workflow): number {
  return Math.min(BRIEF_MS, policy.retry.maxWaitMs);
}

/** When the last of its steps has outwaited its service. One that then takes its default does so before it is at rest. */
export function outwaitsUntil(escalations: Iterable<Escalation>): number {
  let last = 0;
  for (const { status, outwait } of escalations)
    if (status === 'OPEN' && outwait) last = Math.max(last, outwait.takesDefault ? Infinity : outwait.until);
  return last;
}

/** It has ended, or waits only for what a caller does not sit out: a person, an event, or a timer over `retry.maxWait`. */
export function isAtRest(
  { head, nodes, workflow, escalations }: Pick<RunRecords, 'head' | 'nodes' | 'workflow' | 'escalations'>,
  now: number,
): boolean {
  if (isFinished(head.status) || head.heldBy) return true;
  if (!isSuspended(head.status) || head.awaitsTurn || outwaitsUntil(escalations) > now) return false;
  return nodes.every((node) => {
    const wait = node.removed ? undefined : waitOf(node);
    const patienceMs = wait?.type === 'timer' ? workflow.policy.retry.maxWaitMs : briefMs(workflow);
    return wait?.type !== 'task' && (wait?.until ?? Infinity) > now + patienceMs;
  });
}
