import { diffArrays } from 'diff';
import { shown } from '../values/references.ts';

const GAP = '…';
const FEWEST_WORDS = 2;

/** Words, and the signs between them. */
const piecesOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+|\S|\s+/gu) ?? [];

function inCommon(first: string[], second: string[]): string[] {
  return diffArrays(first, second).flatMap(({ added, removed, value }) => (added || removed ? GAP : value));
}

/**
 * What the complaints all say, on one line and as text that no template reads. Where they differ they tell of one run's
 * data, which stays out of the file.
 */
export function commonComplaint(complaints: string[]): string | undefined {
  const pieces = complaints.map((complaint) =>
    piecesOf(
      shown(complaint)
        .replace(/[\s\p{C}]+/gu, ' ')
        .trim(),
    ),
  );
  const text = pieces
    .reduce(inCommon)
    .join('')
    .replace(/…[\s…]*…/g, GAP)
    .replace(/\{(?=[{%])/g, '{ ');
  return (text.match(/[\p{L}\p{N}]+/gu)?.length ?? 0) >= FEWEST_WORDS || !text.includes(GAP)
    ? text || undefined
    : undefined;
}
