import { existsSync } from 'node:fs';
import { Readable } from 'node:stream';
import { type Failure, type JsonObject, merged, type RunAction } from '@reweave/engine';
import { messageOf } from '../files/wording.ts';
import { inheritedEnv } from '../settings/secrets.ts';
import { renderText, renderTexts } from '../templates/render.ts';
import { wantsText } from '../values/json-schema.ts';
import { chunksOf, jsonParts } from '../values/large-json.ts';
import { webhookSecretsOf } from '../values/redactor.ts';
import { webhookSecretsOfProject } from '../workflows/webhook-secrets.ts';
import { withGiven } from './context.ts';
import { excerpt, failureMessage, likeliestCause, MOST_RECORDED } from './excerpt.ts';
import { cannotStart, failureIn, interrupted, overLimit, reportedFailure } from './failures.ts';
import { withFileCopies } from './file-copies.ts';
import { keepFile } from './keep-file.ts';
import { type Gathered, OutputBytes } from './output-bytes.ts';
import { type Launch, type ProcessExit, runProcess, type Streams } from './process/run-process.ts';
import { outlastsShell, shellCommand } from './process/shell.ts';
import { throttled } from './process/throttled.ts';
import { readOutput } from './read-output.ts';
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

type Given = { command: RunAction['command']; env: Record<string, string>; with: JsonObject };

export function prepareRun({ command: written }: RunAction, step: Step): Prepared {
  const { context, scope, job } = step;
  const command = typeof written === 'string' ? written : written.map((part) => renderText(part, scope));
  const env = renderTexts({ ...job.node.method.env, ...job.node.env }, scope);
  return {
    describe: () => withGiven({ run: command, env }, context),
    start: ({ signal }) =>
      withFileCopies(step, { command, env, with: context.with }, (given) => run(given, step, signal)),
  };
}

async function run({ command, env, with: given }: Given, step: Step, signal: AbortSignal): Promise<Answer> {
  const { context, directory, services, assignment } = step;
  const withheld = [...webhookSecretsOf(assignment.workflow), ...(await webhookSecretsOfProject(services.settings))];
  const output = new OutputBytes('The output', services.settings.limits, { wantsText: wantsText(step.schema) });
  const launch: Launch = {
    command: typeof command === 'string' ? await shellCommand(command) : command,
    awaitsStreams: typeof command === 'string' && (await outlastsShell(command)),
    directory,
    stdin: stdinOf(merged(context, { with: given })),
    env: { ...inheritedEnv(services.settings, withheld), PWD: directory, ...env },
    take: (chunk) => output.add(chunk),
  };
  if (signal.aborted) return { failure: interrupted(signal, false) };
  const live = throttled(({ stdout, stderr }: Streams) =>
    step.received(recordOf(stdout.wholeLines, stderr.wholeLines, step)),
  );
  const ending = await runProcess({ ...launch, wrote: live.changed }, services.children, signal)
    .catch((error) => notStarted(error, launch))
    .finally(live.stop);
  return 'kind' in ending ? { failure: ending } : answerOf(ending, output.end(), step, signal);
}

/** A large value is read from its spool only as fast as the program takes it, and most programs never do. */
function stdinOf(context: object): Launch['stdin'] {
  const parts = jsonParts(context);
  return parts.every((part) => typeof part === 'string') ? parts.join('') : Readable.from(chunksOf(parts));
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

async function answerOf(ending: ProcessExit, output: Gathered, step: Step, abort: AbortSignal): Promise<Answer> {
  const { code, signal, streams } = ending;
  const printed = 'file' in output && code === 0 ? '' : streams.stdout.text;
  step.received({
    exitCode: code,
    ...(signal && { signal }),
    ...recordOf(printed, streams.stderr.text, step, code === 0 ? MOST_RECORDED : MOST_RECORDED_OF_FAILED),
  });
  if ('refusal' in output) return { failure: overLimit(output.refusal) };
  if (abort.aborted) return { failure: interrupted(abort, true) };
  if (code === 0) {
    if ('file' in output) return keepFile(step, output.file);
    return { output: readOutput(output.text.replace(/\r?\n$/, ''), step.schema) };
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
  return { failure: reportedFailure(plain, failureIn('text' in output ? output.text : streams.stdout.text)) };
}
