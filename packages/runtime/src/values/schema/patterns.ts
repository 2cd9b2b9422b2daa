import { createRequire } from 'node:module';
import { createContext, Script } from 'node:vm';
import type { RE2JS } from 're2js';

/** Each grows with the value: the first by 1 ms for 10,000 characters, and the second ten times as fast. */
const USUAL_MS = 50;
const LONGEST_MS = 1000;

interface Matcher {
  test(text: string): boolean;
}

/** Set while a check is made again, after it ran out of time. */
let slowPass: ((pattern: RegExp) => Matcher) | undefined;
let timed: { script: Script; context: { check?: () => unknown } } | undefined;

/** Reads a pattern as JavaScript does, and also the spellings that Python's and other generators' patterns have. */
function regExpOf(written: string): RegExp {
  const [, flags = '', body = ''] = /^(?:\(\?([ims]+)\))?([\s\S]*)$/.exec(written) ?? [];
  const source = body.replace(/\\([\s\S])|\(\?P</gu, (whole, escaped?: string) => {
    if (escaped === undefined) return '(?<';
    if (escaped === 'A') return '^';
    if (escaped === 'Z' || escaped === 'z') return '$';
    if (/[A-Za-z\d^$\\.*+?()[\]{}|/]/.test(escaped)) return whole;
    return escaped.length > 1 ? escaped : `\\u${escaped.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
  try {
    return new RegExp(source, `${flags}u`);
  } catch (error) {
    // The older syntax takes `[\w-.]` and a lone brace, but would read a class that it does not know as plain letters.
    if (/\\[^\Wbdfnrstvwx\dBDSWu]|\\[ux]\{|\[:\w+:\]/.test(source.replaceAll('\\\\', ''))) throw error;
    return new RegExp(source, flags);
  }
}

/** The validator's engine for patterns, which it tells apart by their text. */
export const matcherOf = Object.assign(
  (written: string): Matcher & { toString(): string } => {
    const pattern = regExpOf(written);
    return { test: (text) => (slowPass?.(pattern) ?? pattern).test(text), toString: () => `/${written}/` };
  },
  { code: 'matcherOf' },
);

/** Matchers that take linear time. A pattern with a lookahead or a back-reference has none, and stays as it is. */
function linearMatchers(): (pattern: RegExp) => Matcher {
  const library: typeof RE2JS = createRequire(import.meta.url)('re2js').RE2JS;
  const matchers = new Map<RegExp, Matcher>();
  return (pattern) => {
    if (!matchers.has(pattern)) {
      try {
        matchers.set(pattern, library.compile(library.translateRegExp(pattern)));
      } catch {
        matchers.set(pattern, pattern);
      }
    }
    return matchers.get(pattern) as Matcher;
  };
}

function within(limitMs: number, check: () => boolean): boolean | undefined {
  // Only a script's timeout can interrupt a regular expression.
  timed ??= { script: new Script('check()'), context: createContext() };
  timed.context.check = check;
  try {
    return timed.script.runInContext(timed.context, { timeout: Math.ceil(limitMs) });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    timed.context.check = undefined;
  }
}

/**
 * Runs a check that matches patterns against a value of this many characters. JavaScript's engine goes first, as it is
 * far faster on all but the texts on which it backtracks. Nothing comes back if the linear one runs out of time too.
 */
export function inBoundedTime(length: number, check: () => boolean): boolean | undefined {
  const verdict = within(USUAL_MS + length / 10_000, check);
  if (verdict !== undefined) return verdict;
  slowPass = linearMatchers();
  try {
    return within(LONGEST_MS + length / 1000, check);
  } finally {
    slowPass = undefined;
  }
}
