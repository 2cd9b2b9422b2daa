import { actOnRun } from '../act-on-run.ts';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { openTarget, type TargetOptions } from '../target.ts';

export async function cancelCommand(invocation: Invocation<TargetOptions & { reason?: string }>): Promise<number> {
  const id = invocation.args[0] as string;
  const target = await openTarget(invocation.options);
  const { exitCode, status } = await actOnRun(target, invocation, async ({ runs }) => {
    await runs.cancel(id, { reason: invocation.options.reason });
    return id;
  });
  return status === 'CANCELLED' ? EXIT.completed : exitCode;
}
