import { COMMAND_LINE, definitionIdOf, named, ReweaveError, type RunRecords } from '@reweave/engine';
import { previewRerun, type Runtime, rerun } from '@reweave/runtime';
import { drive } from '../drive.ts';
import type { Invocation } from '../invocation.ts';
import { existingSettings } from '../project.ts';
import { printRun } from '../terminal/run-report.ts';

/** Whoever names a node has asked for it to run again, with all inside it. */
function isWithin(id: string, nodeId: string): boolean {
  return [id, definitionIdOf(id)].some(
    (path) => path.startsWith(nodeId) && /^($|[[/:])/.test(path.slice(nodeId.length)),
  );
}

export async function rerunCommand(invocation: Invocation<{ from: string; yes?: boolean }>): Promise<number> {
  const { args, options, terminal } = invocation;
  const request = { runId: args[0] as string, from: options.from, by: COMMAND_LINE };
  const begin = async (runtime: Runtime): Promise<string[]> => {
    const { warnings, unknownOutcomes } = await previewRerun(runtime, request);
    terminal.note(...warnings);
    const unasked = unknownOutcomes.filter((id) => !isWithin(id, request.from));
    if (unasked.length > 0 && !options.yes)
      throw new ReweaveError(
        'CONFLICT',
        `This would repeat ${named(unasked)}, which may already have taken effect. Check that, then add --yes.`,
      );
    return [await rerun(runtime, request)];
  };
  const { runs, exitCode } = await drive(await existingSettings(options), invocation, begin, 'command');
  printRun(terminal, runs[0] as RunRecords, { full: false });
  return exitCode;
}
