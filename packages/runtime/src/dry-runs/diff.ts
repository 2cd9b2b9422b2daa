import { isDeepEqual, type Json, stringifyJson, withSortedKeys } from '@reweave/engine';
import { structuredPatch } from 'diff';

/** Past this, a diff shows both values whole. */
const MOST_EDITS = 2000;

/** An absent value counts as null. */
export function isSameJson(a: Json | undefined, b: Json | undefined): boolean {
  return isDeepEqual(a ?? null, b ?? null);
}

/** The lines that differ, marked `-` and `+`, among a few that do not. Two texts are compared as they read. */
export function diffOf(before: Json, after: Json): string[] {
  const areTexts = typeof before === 'string' && typeof after === 'string' && (before + after).includes('\n');
  const textOf = (value: Json): string => (areTexts ? String(value) : stringifyJson(withSortedKeys(value), 2));
  const [old, fresh] = [textOf(before), textOf(after)];
  const patch = structuredPatch('', '', `${old}\n`, `${fresh}\n`, '', '', { context: 2, maxEditLength: MOST_EDITS });
  const marked = (mark: string, text: string): string[] => text.split('\n').map((line) => mark + line);
  const lines = patch
    ? patch.hunks.flatMap(({ lines }, place) => (place > 0 ? [' …', ...lines] : lines))
    : [...marked('-', old), ...marked('+', fresh)];
  return lines.map((line) => `${line[0]} ${line.slice(1)}`);
}
