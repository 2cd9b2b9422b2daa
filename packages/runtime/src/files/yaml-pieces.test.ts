import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { EVENT_ID, getScalarValue } from 'js-yaml';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { documentOf } from './read-document.ts';
import { lineOfEvent } from './yaml-events.ts';
import { offsetOf, piecesOf } from './yaml-pieces.ts';

const WHOLE = Number.POSITIVE_INFINITY;

/** Each event with its text and line, or the fault. */
function eventsOf(text, length) {
  try {
    return [...piecesOf(text, length)].flatMap((piece) =>
      piece.events.map((event) => [
        event.type,
        event.type === EVENT_ID.SCALAR && getScalarValue(piece.text, event),
        piece.text.slice(event.anchorStart ?? 0, event.anchorEnd ?? 0),
        offsetOf(event) >= 0 && lineOfEvent({ event, piece }),
      ]),
    );
  } catch ({ message, line }) {
    return { message, line };
  }
}

function expectSameInPieces(text) {
  const whole = JSON.stringify(eventsOf(text, WHOLE));
  for (const length of [1, 7, 40]) expect(JSON.stringify(eventsOf(text, length)), text).toBe(whole);
}

const TRICKY = [
  'a: |\n  b: [1, 2,\n  - c\nd: >+\n  e\n\nf: 1\n',
  "a: it's [1, 2\nb: [it's, \"x, ]\", 'y'', ]', z] # [1, 2\nc: 1\n",
  'a: one\n  [two, three\nb: 1\nc: [1, 2]\n',
  'a: "one\n  b: two\n  - three"\nc: 1\n',
  'a:\n- - 1\n  - 2\n- b: 1\n  c:\n  - 3\n  -\n  - 4\nd:\ne:\n  text\n',
  'a: [b: [1, 2], c: 3, {d, e}, # x, ]\n  4,\n]\nf: &g {h: [*g, 2], i: 1}\n',
  'a: 1\nb: 2\n...\nc: 3\nd: 4\n---\n- e\n- f\n',
  '? - a\n  - b\n: - c\n  - d\ne: 1\n',
  'nodes: {\n  a: {\n    run: [\n      echo,\n      x,\n    ]\n  },\n  b: 1\n}\nc: 2',
  'a: &x\n  b: 1\n  c: 2\n&y d: !!str 3\n"e f": [1,2]\n',
  'a: 1\nb: [1, 2\nc: 3\nd: 4\n',
  'a:\n  b: 1\n  c: 2\n d: 3\ne: 4\n',
  'a:\n  - 1\n  - 2\n  b: 3\n',
  '{"a": [1, 2,, 3], "b": 4}',
  '{"a": [1, 2, 3}, "b": 4}',
  '{"a": [1, 2, "3], "b": 4}',
];

test.each(TRICKY)('pieces give the events, or the fault, of the whole text: %j', expectSameInPieces);

test('so they do for the examples', () => {
  const folder = new URL('../../../../examples/', import.meta.url);
  const names = readdirSync(folder, { recursive: true }).filter((name) => /workflows.*\.yaml$/.test(name));
  expect(names.length).toBeGreaterThan(5);
  for (const name of names) expectSameInPieces(readFileSync(new URL(name, folder), 'utf8'));
});

test('so they do for any value in any style, and a damaged text is refused in pieces if it is as a whole', () => {
  const unit = fc.constantFrom(...'ak1 \n,:-#[]{}"\'|&\\');
  const value = fc.jsonValue({ stringUnit: unit, depthSize: 'large', maxDepth: 4 });
  const styles = [
    JSON.stringify,
    (data) => JSON.stringify(data, null, '\t'),
    (data) => stringify(data, { lineWidth: 20, minContentWidth: 5 }),
    (data) => stringify(data, { indentSeq: false }),
    (data) => stringify(data, { collectionStyle: 'flow', lineWidth: 30 }),
  ];
  const holds = (data, write, place, sign) => {
    const text = write({ data });
    expectSameInPieces(text);
    const damaged = text.slice(0, place % text.length) + sign + text.slice((place % text.length) + 1);
    const [whole, pieces] = [eventsOf(damaged, WHOLE), eventsOf(damaged, 5)];
    if (!Array.isArray(whole)) expect(pieces, damaged).toHaveProperty('message');
    else if (Array.isArray(pieces)) expect(pieces, damaged).toEqual(whole);
    else expect(documentOf(damaged, '', { bytes: 1000 }).problems.any, damaged).toBe(true);
  };
  const numRuns = Number(process.env.PROPERTY_RUNS ?? 150);
  fc.assert(fc.property(fc.array(value), fc.constantFrom(...styles), fc.nat(), unit, holds), { seed: 19, numRuns });
});

test.each(
  Object.entries({
    'one line of JSON': JSON.stringify({ a: { b: Array(20_000).fill([1, 'x']) } }),
    'a list in brackets': `a:\n  b: [${"it's, ".repeat(30_000)}]\n`,
    'a list of lines': `a:\n  b:\n${'  - c: |\n      [d\n'.repeat(10_000)}`,
  }),
)('no piece of a long text is long: %s', (_, text) => {
  expect(Math.max(...Array.from(piecesOf(text), (piece) => piece.text.length))).toBeLessThan(17_000);
});

test('a problem in a late piece has its line in the file', () => {
  const lines = Array.from({ length: 5000 }, (_, index) => `  key${index}: [a, b]\n`).join('');
  const { problems } = documentOf(`top:\n${lines}  key7: 1\n`, 'f', { bytes: 0 });
  problems.add(['top', 'key4000', 1], 'Wrong.');
  problems.add(['top', 'absent'], 'Lacking.');
  expect(problems.toError().message.split('\n')).toEqual([
    'f:1: top.absent: Lacking.',
    'f:4002: top.key4000.1: Wrong.',
    'f:5002: "key7" is defined twice. Rename or remove one.',
  ]);
  expect(() => documentOf(`top:\n${lines} bad: 1\n${lines}`, 'f', { bytes: 0 })).toThrow(/^f:5002: Not valid YAML/);
});
