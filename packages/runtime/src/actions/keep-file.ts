import { setTimeout as sleep } from 'node:timers/promises';
import { type Failure, type FileValue, isFileValue, type Json } from '@reweave/engine';
import { isUnavailable } from '../store/errors.ts';
import { guessType, specificType } from '../values/file-types.ts';
import type { Redactor } from '../values/redactor.ts';
import { overLimit } from './failures.ts';
import type { Answer, Step } from './step.ts';
import type { ReturnedBytes } from './threads/messages.ts';

const SEARCHED_BYTES = 2 ** 18;
/** In characters: longer than any secret that two parts could share. */
const OVERLAP = 2 ** 14;
/** A step that has done its work should not lose its output to a short outage of the database. */
const PAUSES_MS = [500, 1000, 2000, 4000, 8000, 16_000];

function secretIn(content: readonly Uint8Array[], redactor: Redactor): string | undefined {
  if (redactor.keptFromModels.size === 0) return undefined;
  const decoder = new TextDecoder();
  let text = '';
  for (const piece of content) {
    for (let start = 0; start < piece.length; start += SEARCHED_BYTES) {
      text = text.slice(-OVERLAP) + decoder.decode(piece.subarray(start, start + SEARCHED_BYTES), { stream: true });
      const name = redactor.secretIn(text);
      if (name !== undefined) return name;
    }
  }
  return undefined;
}

/** Stores what a step has made as a file of its run. It never rejects. */
export async function keepFile(
  { services, assignment, redactor }: Step,
  content: readonly Uint8Array[],
  label: { type?: string; name?: string } = {},
): Promise<{ output: FileValue } | { failure: Failure }> {
  const secret = secretIn(content, redactor);
  if (secret !== undefined) {
    const message = `The file holds the value of ${secret}, which cannot be hidden in a file, so it is not stored. If that value is no secret, move it to vars.`;
    return { failure: overLimit(message) };
  }
  const name = label.name && redactor.text(label.name);
  const type = specificType(label.type) ?? guessType(content, name);
  for (let tries = 0; ; tries++) {
    try {
      return { output: await services.files.put(assignment.runId, content, { type, name }) };
    } catch (error) {
      if (!isUnavailable(error) || tries === PAUSES_MS.length || assignment.stop.aborted)
        return { failure: { ...overLimit(error), retryable: isUnavailable(error) ? undefined : false } };
      await sleep(PAUSES_MS[tries]);
    }
  }
}

/** The output with a file in each place where the function returned bytes. */
export async function withFiles(output: Json, files: ReturnedBytes[], step: Step): Promise<Answer> {
  // A large output is shared.
  const root = { output: files.length > 0 ? structuredClone(output) : output };
  for (const { path: at, bytes, ...label } of files) {
    const kept = await keepFile(step, [bytes], label);
    if ('failure' in kept) return kept;
    const keys = ['output', ...at];
    keys.slice(0, -1).reduce((holder, key) => holder[key], Object(root))[keys.at(-1) as string] = kept.output;
  }
  return root;
}

/** What a function's `readFile` does. */
export async function readFile(claim: unknown, { services, assignment }: Step): Promise<Buffer> {
  if (!isFileValue(claim)) throw new Error('readFile takes a file: a value with the key $file.');
  return services.files.read(assignment.runId, claim);
}

/** For a step that has not started, as a file that it was given cannot be had. */
export function unreadableFile(error: unknown): Failure {
  return { ...overLimit(error), didNothing: true, retryable: isUnavailable(error) ? undefined : false };
}
