import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../program.ts';
import { actOnRun, type TargetOptions } from '../target.ts';

export async function cancel(invocation: Invocation<TargetOptions & { reason?: string }>): Promise<number> {
  const id = invocation.args[0] as string;
  const { exitCode, status } = await actOnRun(invocation, async ({ runs }) => {
    await runs.cancel(id, { reason: invocation.options.reason });
    return id;
  });
  return status === 'CANCELLED' ? EXIT.completed : exitCode;
}
