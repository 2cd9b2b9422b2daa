import { type ErrorCode, ReweaveError } from '@reweave/engine';
import type { z } from 'zod';
import { clip, quote, suggest } from './wording.ts';

export type FieldPath = readonly PropertyKey[];

/** Where a definition came from. */
export interface DefinitionSource {
  name: string;
  /** It may read the whole file again, so it is asked for all paths at once. */
  linesOf?(paths: FieldPath[]): number[];
}

const MOST_SHOWN = 20;

/** Gathers what is wrong with one file, so that its author hears of everything at once. */
export class Problems {
  readonly #source: DefinitionSource;
  readonly #shown: { path: FieldPath; line?: number; text: string }[] = [];
  #count = 0;

  constructor(source: DefinitionSource) {
    this.#source = source;
  }

  /** What is costly to find (a suggestion among many names, a line) is a function, since few problems are shown. */
  add(path: FieldPath, message: string | (() => string), line?: () => number): void {
    if (++this.#count > MOST_SHOWN) return;
    const where = path.length > 0 ? `${clip(path.map(String).join('.'), 300)}: ` : '';
    const text = where + (typeof message === 'string' ? message : message());
    this.#shown.push({ path: [...path], line: line?.(), text });
  }

  /** The parsed value, or nothing if problems were added. */
  parse<T>(schema: z.ZodType<T>, value: unknown, at: FieldPath = []): T | undefined {
    const { data, error } = schema.safeParse(value);
    for (const issue of error?.issues ?? []) {
      const path = [...at, ...issue.path];
      if (issue.code !== 'unrecognized_keys') this.add(path, issue.message);
      else for (const key of issue.keys) this.add([...path, key], () => unknownField(key, issue.message.split(' ')));
    }
    return data;
  }

  get any(): boolean {
    return this.#count > 0;
  }

  /** One line a problem, in the file's order. */
  toError(code: ErrorCode = 'BAD_USER_INPUT'): ReweaveError {
    const found = this.#source.linesOf?.(this.#shown.map(({ path }) => path));
    const lines = this.#shown
      .map(({ line, text }, index) => ({ line: line ?? found?.[index], text }))
      .toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0))
      .map(({ line, text }) => `${this.#source.name}${line ? `:${line}` : ''}: ${text}`);
    if (this.#count > MOST_SHOWN) lines.push(`…and ${this.#count - MOST_SHOWN} more.`);
    return new ReweaveError(code, lines.join('\n'));
  }
}

function unknownField(key: string, known: string[]): string {
  return `Unknown field ${quote(key)}.${suggest(key, known)}`;
}
