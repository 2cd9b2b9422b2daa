import { existsSync } from 'node:fs';
import { type Failure, type RunAction, stringifyJson } from '@reweave/engine';
import { messageOf } from '../files/wording.ts';
import { inheritedEnv } from '../settings/secrets.ts';
import { renderText, renderTexts } from '../templates/render.ts';
import { tooLarge } from '../values/json-values.ts';
import { givenTo } from './context.ts';
import { cannotStart, failureIn, interrupted, overLimit, reportedFailure } from './failures.ts';
import { type Ending, type Launch, runProcess } from './process/run-process.ts';
import { readOutput } from './read-output.ts';
import type { Answer, Prepared, Step } from './step.ts';

const TRANSIENT_EXIT = 75;
/** The shell's codes for a program that it cannot run or find. What came before it in the line has run. */
const HOPELESS_EXITS = [126, 127];
const QUOTED_OUTPUT = 1500;

const START_FAULTS: Record<string, string> = {
  ENOENT: 'there is no such program. Check its name and the PATH',
  EACCES: 'it is not executable',
  E2BIG: 'its arguments or environment are too long. Let it read the context from stdin instead',
  ERR_INVALID_ARG_VALUE: 'it is empty, or an argument or variable holds a NUL character',
};

export function prepareRun({ command: written }: RunAction, step: Step): Prepared {
  const { context, scope, job, services } = step;
  const command = typeof written === 'string' ? written : written.map((part) => renderText(part, scope));
  const env = renderTexts({ ...job.node.method.env, ...job.node.env }, scope);
  const { directory } = step.assignment.workflow;
  return {
    describe: () => ({ run: command, env, ...givenTo(context) }),
    async start(signal): Promise<Answer> {
      const launch: Launch = {
        ...{ command, directory, stdin: stringifyJson(context), mostBytes: scope.limits.valueBytes },
        env: { ...inheritedEnv(services.settings), PWD: directory, ...env },
      };
      const ending = await runProcess(launch, services.children, signal).catch((error) => notStarted(error, launch));
      return 'kind' in ending ? { failure: ending } : answerOf(ending, step, signal);
    },
  };
}

function notStarted(error: NodeJS.ErrnoException, { command, directory }: Launch): Failure {
  const cause = existsSync(directory) ? START_FAULTS[error.code ?? ''] : `the folder ${directory} is gone`;
  const program = typeof command === 'string' ? 'the shell' : JSON.stringify(command[0]);
  const message = `Cannot start ${program}: ${cause ?? messageOf(error)}.`;
  // What is not known to be for good is a lack of memory, processes or descriptors, which passes.
  return cause ? cannotStart(message) : { kind: 'ACTION_FAILED', message, didNothing: true };
}

function answerOf({ code, signal, stdout, stderr }: Ending, step: Step, abort: AbortSignal): Answer {
  if (stdout === undefined) return { failure: overLimit(tooLarge('The output', step.scope.limits)) };
  if (abort.aborted) return { failure: interrupted(abort, true) };
  if (code === 0) return { output: readOutput(stdout.replace(/\r?\n$/, ''), step.schema) };

  // A traceback ends with its cause.
  const said = step.redactor.text(stderr.trim() || stdout.trim()).slice(-QUOTED_OUTPUT);
  const message = `${signal ? `Killed by ${signal}` : `Exit code ${code}`}${said ? `: ${said}` : '.'}`;
  const kind = code === TRANSIENT_EXIT ? 'OVERLOADED' : 'ACTION_FAILED';
  const retryable = HOPELESS_EXITS.includes(code ?? 0) ? false : undefined;
  return {
    failure: reportedFailure({ kind, message, retryable, didNothing: code === TRANSIENT_EXIT }, failureIn(stdout)),
  };
}
