import type { CommandOf, Failure } from '@reweave/engine';
import { messageOf } from '../files/wording.ts';
import { attempt } from './carry-out.ts';
import { idempotencyKeyOf } from './context.ts';
import { presentable } from './failures.ts';
import { openStep, type Stage } from './stage.ts';
import { restoreSnapshot } from './work-tree.ts';

/** The node's own undo, then its snapshot. The work tree is restored even if that undo fails. */
export async function undo({ job, output }: CommandOf<'undo'>, stage: Stage): Promise<Failure | undefined> {
  const { undo: action, snapshot } = job.node.method;
  const answer =
    action && (await attempt(action, () => openStep(stage, job, 'undo', output === undefined ? {} : { output })));
  let failure = answer && 'failure' in answer ? answer.failure : undefined;
  if (snapshot !== undefined) {
    const { runId, stop } = stage.assignment;
    const key = idempotencyKeyOf(runId, job, 'action');
    await restoreSnapshot({ directory: snapshot, key, settings: stage.services.settings }, stop.signal).catch(
      (error) => {
        failure ??= {
          kind: 'ACTION_FAILED',
          message: `Cannot restore the snapshot of ${snapshot}: ${messageOf(error)}`,
        };
      },
    );
  }
  return failure && presentable(failure, stage.redactor);
}
