import { parseNumber, ReweaveError } from '@reweave/engine';
import type { StaticAnalysis, Template } from 'liquidjs';
import { clip, messageOf, suggest } from '../files/wording.ts';
import { boundedCache } from '../values/bounded-cache.ts';
import { liquid } from './liquid.ts';

/** A name that a template reads, and its first property if that is written out: `needs` and `diff`. */
export interface Read {
  name: string;
  key?: string;
  /** The name and its properties, as far as they are written out. */
  path: string[];
}

export interface Compiled {
  parts: Template[];
  reads: Read[];
  /** It is one expression and nothing else, so it keeps its value's type. */
  isExpression: boolean;
}

export function isTemplate(text: string): boolean {
  return text.includes('{{') || text.includes('{%');
}

/** Whether it keeps its value's type. One that is not valid is taken to, as its fault is reported by itself. */
export function isExpression(text: string): boolean {
  try {
    return compile(text).isExpression;
  } catch {
    return true;
  }
}

/** Throws a `ReweaveError` if it is not valid Liquid. */
export const compile = boundedCache(10_000, (text): Compiled => {
  const { library, engine } = liquid();
  try {
    const tokens = new library.Tokenizer(text, engine.options.operators).readTopLevelTokens(engine.options);
    // White space that `{%-` has trimmed away would be written as an empty text.
    const kept = tokens.filter((token) => !library.TypeGuards.isHTMLToken(token) || token.getContent() !== '');
    const isExpression = tokens.length === 1 && tokens[0]?.kind === library.TokenKind.Output;
    const parts = new library.Parser(engine).parseTokens(kept);
    if (/\d{16}/.test(text)) keepDigits(parts, new Set([engine]));
    return { parts, reads: readsIn(parts), isExpression };
  } catch (error) {
    throw new ReweaveError('BAD_USER_INPUT', explainSyntax(liquidMessageOf(error)));
  }
});

/** Liquid reads each number in a template as a double. */
function keepDigits(node: unknown, seen: Set<unknown>): void {
  if (typeof node !== 'object' || node === null || seen.has(node)) return;
  seen.add(node);
  const { Token, TokenKind } = liquid().library;
  if (node instanceof Token && node.kind === TokenKind.Number)
    Object.assign(node, { content: parseNumber(node.getText()) });
  else for (const inner of Object.values(node)) keepDigits(inner, seen);
}

/** Liquid counts out the line of each read from the start of the text, which is quadratic, and of no use here. */
function analyse(parts: Template[]): StaticAnalysis {
  const { library, engine } = liquid();
  const { getPosition } = library.Token.prototype;
  library.Token.prototype.getPosition = () => [1, 1];
  try {
    return engine.analyzeSync(parts, { partials: false });
  } finally {
    library.Token.prototype.getPosition = getPosition;
  }
}

function readsIn(parts: Template[]): Read[] {
  return Object.values(analyse(parts).globals)
    .flat()
    .map(({ segments }) => {
      const computed = segments.findIndex((segment) => typeof segment === 'object');
      const path = segments.slice(0, computed < 0 ? undefined : computed).map(String);
      return { name: String(segments[0]), key: path[1], path };
    });
}

/** Liquid's message without its position, which counts from the template and not from the file. */
export function liquidMessageOf(error: unknown): string {
  return clip(messageOf(error).replace(/, line:\d+, col:\d+$/, ''), 300);
}

function explainSyntax(cause: string): string {
  const { engine } = liquid();
  const filter = /^undefined filter: (.*)/.exec(cause)?.[1];
  if (filter) return `Unknown filter "${filter}".${suggest(filter, Object.keys(engine.filters))}`;
  const tag = /^tag "(.*)" not found/.exec(cause)?.[1];
  if (tag) return `Unknown tag "${tag}".${suggest(tag, Object.keys(engine.tags)) || ' Tags that read files are off.'}`;
  return `The template is not valid: ${cause}. To keep braces as text, put them between {% raw %} and {% endraw %}.`;
}
