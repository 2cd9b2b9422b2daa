import type { RunRecords, RunStatus } from '@reweave/engine';
import type { Runtime } from '@reweave/runtime';
import type { Client } from './client/client.ts';
import { waitForRun } from './client/wait.ts';
import { drive } from './drive.ts';
import { exitCodeOf } from './exit-codes.ts';
import type { Invocation } from './invocation.ts';
import { type CommandTarget, withClientOf } from './target.ts';
import { printRemoteRun, printRun } from './terminal/run-report.ts';

/** Prints the run that `act` names once it is at rest, and gives the exit code that `run` would. */
export async function actOnRun(
  target: CommandTarget,
  invocation: Invocation,
  act: (client: Client) => Promise<string>,
): Promise<{ exitCode: number; status: RunStatus }> {
  const { terminal } = invocation;
  if (target.kind === 'server') {
    const { client } = target;
    let hasSaidWhy = false;
    const run = await waitForRun(client.graphql, await act(client), ({ atRest, awaitsProgram }) => {
      if (awaitsProgram && !hasSaidWhy) terminal.note('The run waits for the program that has its functions.');
      hasSaidWhy ||= awaitsProgram;
      return atRest;
    });
    await printRemoteRun(terminal, client, run, { full: false });
    return { exitCode: exitCodeOf([run.status]), status: run.status };
  }
  const begin = async (runtime: Runtime): Promise<string[]> => [await withClientOf(runtime, act)];
  const { runs, exitCode } = await drive(target.settings, invocation, begin, 'command');
  const records = runs[0] as RunRecords;
  printRun(terminal, records, { full: false });
  return { exitCode, status: records.head.status };
}
