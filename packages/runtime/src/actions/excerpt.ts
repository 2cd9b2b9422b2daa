import { stripVTControlCharacters } from 'node:util';
import { clip } from '../files/wording.ts';

/** In characters: of a stream or a body on an attempt's record, and in a failure's message. */
export const MOST_RECORDED = 16_000;
const MOST_QUOTED = 3500;
const LONGEST_CAUSE = 300;

const EXCEPTION = /^(Uncaught )?[\w.$]*(Error|Exception)( \[\w+\])?: /;
const OPENS_AS_FAULT = /^\W*(error|fatal|fail(ed|ure)?|panic|not ok)\b/i;
const NAMES_FAULT = /\b(error|fatal|failed|denied|refused|cannot|could not|unable to|not found|no such|invalid)\b/i;
const ASIDE = /\b(warn(ing)?|deprecat\w+|notice)\b|Warning:|\b(0|no) (errors?|failed|failures?)\b/i;

/** The start and the end of a text that is longer than `most`, with the cut marked. Redact it first. */
export function excerpt(text: string, most: number): string {
  if (text.length <= most) return text;
  const start = text.slice(0, most / 2).replace(/[\ud800-\udbff]$/, '');
  const end = text.slice(-most / 2).replace(/^[\udc00-\udfff]/, '');
  return `${start}\n[… the middle is cut …]\n${end}`;
}

/** The line of a failed program's output that most likely says why. */
export function likeliestCause(stderr: string, stdout: string): string {
  const linesOf = (text: string): string[] =>
    stripVTControlCharacters(text)
      .split(/[\r\n]+/)
      .map((line) => line.slice(0, 2 * LONGEST_CAUSE))
      .filter((line) => /[\p{L}\p{N}]/u.test(line));
  const [allErrors, allOutput] = [linesOf(stderr), linesOf(stdout)];
  const [errors = [], output = []] = [allErrors, allOutput].map((lines) => lines.filter((line) => !ASIDE.test(line)));
  const exceptions = allErrors.filter((line) => EXCEPTION.test(line));
  // What is indented or repeated is a stack's frames, or progress.
  const lastStatement = (lines: string[]): string | undefined => {
    const counts = new Map<string, number>();
    for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
    return lines.findLast((line) => /^\S/.test(line) && counts.get(line) === 1);
  };
  const cause =
    // Python names the last of a chain of exceptions last.
    exceptions.at(stderr.includes('Traceback (most recent call last)') ? -1 : 0) ??
    errors.find((line) => OPENS_AS_FAULT.test(line)) ??
    errors.findLast((line) => NAMES_FAULT.test(line)) ??
    output.find((line) => OPENS_AS_FAULT.test(line) || EXCEPTION.test(line.trim())) ??
    lastStatement(errors) ??
    output.findLast((line) => NAMES_FAULT.test(line)) ??
    lastStatement(output) ??
    allErrors.at(-1) ??
    allOutput.at(-1);
  return cause?.trim() ?? '';
}

/** One line with the ending and its cause. Then each text under its name, unless the cause is all that they hold. */
export function failureMessage(ending: string, cause: string, texts: Record<string, string>): string {
  const summary = clip(cause.replace(/\s+/g, ' '), LONGEST_CAUSE);
  const quoted = Object.entries(texts)
    .map(([name, text]) => [name, stripVTControlCharacters(text).trim()] as const)
    .filter(([, text]) => text !== '' && text !== summary)
    .map(([name, text]) => `${name}:\n${excerpt(text, MOST_QUOTED)}`);
  return [summary ? `${ending}: ${summary}` : `${ending}.`, ...quoted].join('\n\n');
}
