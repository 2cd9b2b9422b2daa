import { type Json, ReweaveError } from '@reweave/engine';
import { tableOf } from './table.ts';

/** The best first: a paragraph, a line, a sentence, a word. */
const BOUNDARIES = [/\n[ \t\r]*\n/g, /\n/g, /[.!?]\s|[。！？]/g, /\s/g];

/**
 * Halves a list or text, takes the half that each cut names, and so on. The two halves add up to the whole,
 * except that a table is cut between its rows, and each half has its header.
 */
export function cutPiece(value: Json, cuts: (0 | 1)[]): Json {
  if (typeof value !== 'string' && !Array.isArray(value)) {
    throw new ReweaveError('BAD_USER_INPUT', 'The value under split is neither a list nor text, so it cannot be cut.');
  }
  const table = typeof value === 'string' ? tableOf(value) : undefined;
  return table ? table.header + halved(table.rows, cuts).join('') : halved(value, cuts);
}

function halved<T extends string | Json[]>(value: T, cuts: (0 | 1)[]): T {
  return cuts.reduce((piece, half) => {
    const middle = typeof piece === 'string' ? middleOf(piece) : Math.ceil(piece.length / 2);
    return (half === 0 ? piece.slice(0, middle) : piece.slice(middle)) as T;
  }, value);
}

export function lengthOf(value: Json | undefined): number | undefined {
  if (typeof value === 'string') return (tableOf(value)?.rows ?? value).length;
  return Array.isArray(value) ? value.length : undefined;
}

/** Only the middle half is searched, so that each cut leaves at most three quarters. */
function middleOf(text: string): number {
  const [from, to] = [Math.floor(text.length / 4), Math.floor((text.length * 3) / 4)];
  const stretch = text.slice(from, to);
  for (const boundary of BOUNDARIES) {
    const ends = Array.from(stretch.matchAll(boundary), (match) => from + match.index + match[0].length);
    const cut = nearestMiddle(ends, text);
    if (cut !== undefined && characterEnds(text, cut).includes(cut)) return cut;
  }
  return nearestMiddle(characterEnds(text, Math.floor(text.length / 2)), text) ?? text.length;
}

function nearestMiddle(places: number[], { length }: string): number | undefined {
  const offCentre = (place: number): number => Math.abs(place - length / 2);
  const inside = places.filter((place) => place > 0 && place < length);
  return inside.length > 0
    ? inside.reduce((best, place) => (offCentre(place) < offCentre(best) ? place : best))
    : undefined;
}

/** Where the character at this place starts and ends, as a reader sees characters (flags, accents, families). */
function characterEnds(text: string, place: number): number[] {
  const character = new Intl.Segmenter().segment(text).containing(place);
  return character ? [character.index, character.index + character.segment.length] : [];
}
