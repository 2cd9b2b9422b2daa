import { existsSync } from 'node:fs';
import { type Failure, type JsonObject, type RunAction, stringifyJson } from '@reweave/engine';
import { messageOf } from '../files/wording.ts';
import { inheritedEnv } from '../settings/secrets.ts';
import { renderText, renderTexts } from '../templates/render.ts';
import { tooLarge } from '../values/json-values.ts';
import { givenTo } from './context.ts';
import { excerpt, failureMessage, likeliestCause, MOST_RECORDED } from './excerpt.ts';
import { cannotStart, failureIn, interrupted, overLimit, reportedFailure } from './failures.ts';
import { paced } from './process/paced.ts';
import { type Ending, type Launch, runProcess, type Streams } from './process/run-process.ts';
import { shellCommand } from './process/shell.ts';
import { decode, notText, readOutput } from './read-output.ts';
import type { Answer, Prepared, Step } from './step.ts';

const TRANSIENT_EXIT = 75;
/** The shell's codes for a program that it cannot run or find. What came before it in the line has run. */
const HOPELESS_EXITS = [126, 127];
const MOST_RECORDED_OF_FAILED = 1_000_000;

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
  const { directory } = step;
  return {
    describe: () => ({ run: command, env, ...givenTo(context) }),
    async start(signal): Promise<Answer> {
      const launch: Launch = {
        command: typeof command === 'string' ? await shellCommand(command) : command,
        ...{ directory, stdin: stringifyJson(context), mostBytes: scope.limits.valueBytes },
        env: { ...inheritedEnv(services.settings), PWD: directory, ...env },
      };
      if (signal.aborted) return { failure: interrupted(signal, false) };
      const live = paced(({ stdout, stderr }: Streams) =>
        step.received(recordOf(stdout.wholeLines, stderr.wholeLines, step)),
      );
      const ending = await runProcess({ ...launch, wrote: live.changed }, services.children, signal)
        .catch((error) => notStarted(error, launch))
        .finally(live.stop);
      return 'kind' in ending ? { failure: ending } : answerOf(ending, step, signal);
    },
  };
}

function notStarted(error: NodeJS.ErrnoException, { command, directory }: Launch): Failure {
  const cause = existsSync(directory) ? START_FAULTS[error.code ?? ''] : `the folder ${directory} is gone`;
  const message = `Cannot start ${JSON.stringify(command[0])}: ${cause ?? messageOf(error)}.`;
  // What is not known to be for good is a lack of memory, processes or descriptors, which passes.
  return cause ? cannotStart(message) : { kind: 'ACTION_FAILED', message, didNothing: true };
}

function recordOf(stdout: string, stderr: string, { redactor }: Step, most = MOST_RECORDED): JsonObject {
  const shown = (text: string): string => excerpt(redactor.text(text), most);
  return { stdout: shown(stdout), stderr: shown(stderr) };
}

function answerOf({ code, signal, output, streams }: Ending, step: Step, abort: AbortSignal): Answer {
  step.received({
    exitCode: code,
    ...(signal && { signal }),
    ...recordOf(streams.stdout.text, streams.stderr.text, step, code === 0 ? MOST_RECORDED : MOST_RECORDED_OF_FAILED),
  });
  if (!output) return { failure: overLimit(tooLarge('The output', step.scope.limits)) };
  if (abort.aborted) return { failure: interrupted(abort, true) };
  if (code === 0) {
    const text = decode(output);
    if (text !== undefined) return { output: readOutput(text.replace(/\r?\n$/, ''), step.schema) };
    return {
      failure: notText('The output is not UTF-8 text. Write it to a file, or pipe it through iconv or base64.'),
    };
  }

  const [stderr, stdout] = [step.redactor.text(streams.stderr.text), step.redactor.text(streams.stdout.text)];
  const ended = signal ? `Killed by ${signal}` : `Exit code ${code}`;
  const plain: Failure = {
    kind: code === TRANSIENT_EXIT ? 'OVERLOADED' : 'ACTION_FAILED',
    message: failureMessage(ended, likeliestCause(stderr, stdout), { stderr, stdout }),
    exitCode: code ?? undefined,
    retryable: HOPELESS_EXITS.includes(code ?? 0) ? false : undefined,
    didNothing: code === TRANSIENT_EXIT,
  };
  return { failure: reportedFailure(plain, failureIn(output.toString())) };
}
