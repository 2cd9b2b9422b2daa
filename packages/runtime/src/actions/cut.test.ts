import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutPiece } from './cut.ts';
import { bench } from './testing/bench.ts';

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

test.each([
  ['sku,note\nA1,"x\n""y"", z"\nA2,b\n', ['sku,note\nA1,"x\n""y"", z"\n', 'sku,note\nA2,b\n']],
  ['\uFEFFName;Preis (€)\r\na;1,5\r\nb;2', ['\uFEFFName;Preis (€)\r\na;1,5\r\n', '\uFEFFName;Preis (€)\r\nb;2']],
  ['| a |\n|---|\n| 1 |\n| 2 |', ['| a |\n|---|\n| 1 |\n', '| a |\n|---|\n| 2 |']],
  ['ann,12\nbob,13', ['ann,12\n', 'bob,13']],
  ['A1,red\nA2,tan', ['A1,red\n', 'A2,tan']],
  ['{"a":1,"b":2}\n{"a":3,"b":4}', ['{"a":1,"b":2}\n', '{"a":3,"b":4}']],
])('only a table with a header has its first row in both halves: %j', (text, expected) => {
  expect(halves(text)).toEqual(expected);
});

test.each([
  [{ run: 'true' }, [1, 2, 3], ['11\n22', '', '33'], '11\n22\n33'],
  [{ run: 'true' }, 'a b\n\nc d', ['A ', 'B\n', 'C D'], 'A B\n\nC D'],
  [{ worker: 'w' }, [1, 2, 3], ['1, 2', '3\n', '4'], '1, 2\n3\n4'],
  [{ worker: 'w' }, 'abcd', ['AB', 'CD'], 'ABCD'],
  [{ run: 'true' }, 'id,n\na,1\nb,2', ['id,sum\na,1', 'id,sum\nb,2'], 'id,sum\na,1\nb,2'],
])('the texts of %j over %j are joined', async (action, items, parts, output) => {
  const { perform } = await bench({ ...action, with: { items }, split: 'items' });
  expect(await perform({ parts, node: { method: { action: { type: 'join', how: 'default' } } } })).toMatchObject({
    output,
  });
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
