import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutPiece } from './cut.ts';

const halves = (value) => [cutPiece(value, [0]), cutPiece(value, [1])];

test.each([
  ['one two\n\nthree\nfour five six', 'one two\n\n'],
  ['one two\r\nthree four five', 'one two\r\n'],
  ['One two. Three four five', 'One two. '],
  ['one two three four', 'one two '],
  ['一二三。四五六七八九', '一二三。'],
  ['🇸🇪🇳🇴🇫🇮', '🇸🇪'],
  ['a\n\nbcdefghijklmnopqrstuvwxyz', 'a\n\nbcdefghijkl'],
])('%j is cut after %j', (text, first) => {
  expect(cutPiece(text, [0])).toBe(first);
});

test('the halves of a text add up to it, are both smaller, and split no character', () => {
  const characters = (text) => Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
  const unit = fc.constantFrom('a', ' ', '\n', '\r\n', '. ', 'e\u0301', '\u0301', '👩‍👩‍👧', '🇸🇪', '世');
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 40 }), (text) => {
      expect(halves(text).flatMap(characters)).toEqual(characters(text));
      if (characters(text).length > 1) expect(halves(text)).not.toContain('');
    }),
    { seed: 6, numRuns: 500 },
  );
});
