import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fold } from './fold.ts';
import { foldTitle } from './fold-title.ts';
import { layOut, withoutShortcuts } from './layout.ts';
import { node, numbered } from './testing/nodes.ts';

const outline = (boxes) => boxes.map(({ title, members, needs }) => [title, members.length, needs.length]);

test('a small graph is left as it is', () => {
  expect(outline(fold([node('a'), node('b', ['a']), node('c', ['a'])]))).toEqual([
    ['a', 1, 0],
    ['b', 1, 1],
    ['c', 1, 1],
  ]);
});

test('a wide wave folds by name, and its edges become one', () => {
  const wide = [...numbered('fetch', 1000, () => ['start']), ...numbered('scan', 20, () => ['start'])];
  const boxes = fold([
    node('start'),
    ...wide,
    node(
      'end',
      wide.map(({ id }) => id),
    ),
  ]);
  expect(outline(boxes)).toEqual([
    ['start', 1, 0],
    ['fetch_[0–999]', 1000, 1],
    ['scan_[0–19]', 20, 1],
    ['end', 1, 2],
  ]);
});

test('a node in trouble stands outside its fold, but a thousand of them do not', () => {
  const nodes = numbered('fetch', 1000);
  expect(outline(fold(nodes, ({ id }) => Number(id === 'fetch_7')))).toEqual([
    ['fetch_7', 1, 0],
    ['fetch_[0–999]', 999, 0],
  ]);
  expect(fold(nodes, () => 1)).toHaveLength(4);
});

test('the longest chain that a run may have folds into bands', () => {
  const boxes = fold(numbered('step', 50_000, (index) => (index ? [`step_${index - 1}`] : [])));
  expect(boxes).toHaveLength(6);
  expect(boxes.slice(1).map(({ needs }) => needs)).toEqual(boxes.slice(0, -1).map(({ id }) => [id]));
});

test.each([
  [['us_d01_s1', 'eu_d01_s12', 'us_d07_s2'], '[us,eu]_d[01–07]_s[1–12]'],
  [['pick', 'pack', 'ship', 'bill'], 'pick … bill'],
  [['a_1', 'b'], 'a_1 … b'],
])('a fold of %j is named %s', (ids, title) => {
  expect(foldTitle(ids)).toBe(title);
});

test('densely linked rows stay above one another', () => {
  const row = (day) => ['us', 'eu', 'ap'].map((region) => `${region}_${day}`);
  const nodes = Array.from({ length: 28 }, (_, day) => row(day).map((id) => node(id, day ? row(day - 1) : []))).flat();
  expect(layOut(nodes, { width: 100, height: 40 }, { width: 10, height: 20 }).width).toBeLessThanOrEqual(400);
});

test('an edge that a longer path implies can be left out', () => {
  expect(withoutShortcuts([node('a'), node('b', ['a']), node('c', ['b']), node('d', ['a', 'c'])]).at(-1).needs).toEqual(
    ['c'],
  );
});

test('in any graph, each node is in one box, no boxes overlap, and edges point down', () => {
  const names = ['constructor', '__proto__', 'toString'];
  const idOf = (index) => names[index] ?? `${'abc'[index % 3]}_${index}`;
  const graphs = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 50, size: 'max' });
  fc.assert(
    fc.property(graphs, (picks) => {
      const nodes = picks.map((needs, index) =>
        node(idOf(index), index ? [...new Set(needs.map((pick) => idOf(pick % index)))] : []),
      );
      const boxes = fold(nodes);
      expect(boxes.flatMap(({ members }) => members.map(({ id }) => id)).sort()).toEqual(
        nodes.map(({ id }) => id).sort(),
      );
      const { places, edges } = layOut(boxes, { width: 100, height: 40 }, { width: 10, height: 20 });
      const spots = [...places.values()];
      expect(
        spots.filter((a) => spots.some((b) => a !== b && Math.abs(a.x - b.x) < 100 && Math.abs(a.y - b.y) < 40)),
      ).toEqual([]);
      expect(edges.filter(({ from, to }) => !(places.get(from).y < places.get(to).y))).toEqual([]);
    }),
    { seed: 6, numRuns: 30 },
  );
});
