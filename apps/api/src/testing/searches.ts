import { expect } from 'vitest';
import type { Served } from './served.ts';

export const SEARCHED = {
  'workflows/searched.json': { title: 'Parcel for {{ input.to }}', nodes: { load: { call: './steps.mjs#load' } } },
};

const LONG_KEY = `Lieferung-Über-${'k'.repeat(300)}-end`;

const RUNS = {
  order: { input: { to: 'Ana', order: { lines: [{ sku: 'AB-10442' }], total: 98765.5 } }, idempotencyKey: 'Shop:7781' },
  foreign: {
    input: { to: 'ÉLODIE Straße', notes: ['ΟΔΟΣΗΜΑ', 'İzmir', '田中さん', 'Ждан'] },
    idempotencyKey: LONG_KEY,
  },
  signs: { input: { to: 'Bo', text: '100% a_b "quoted" o\'clock back\\slash (x OR y)* nul\0byte half\ud83d' } },
  lookalike: { input: { to: 'Cy', text: '100 percent axb' } },
};

const CASES: [search: string, ...found: (keyof typeof RUNS)[]][] = [
  ['ab-104', 'order'],
  ['  10442 ', 'order'],
  ['98765.5', 'order'],
  ['shop:77', 'order'],
  ['PARCEL FOR A', 'order'],
  ['parcel for', 'lookalike', 'signs', 'foreign', 'order'],
  ['sku'],
  ['élodie STRASSE', 'foreign'],
  ['e\u0301lodie', 'foreign'],
  ['οδος', 'foreign'],
  ['izmir', 'foreign'],
  ['田中', 'foreign'],
  ['ж', 'foreign'],
  ['АН', 'foreign'],
  ['lieferung-über', 'foreign'],
  ['kkk-END', 'foreign'],
  [LONG_KEY, 'foreign'],
  ['100%', 'signs'],
  ['%', 'signs'],
  ['a_b', 'signs'],
  ['"quoted"', 'signs'],
  ["o'clock", 'signs'],
  ['k\\s', 'signs'],
  ['(x or y)*', 'signs'],
  ['byte half', 'signs'],
  ['ana OR bo'],
  ['', 'lookalike', 'signs', 'foreign', 'order'],
];

/** Needs the files of `SEARCHED`. Each run is searched for as soon as it has started. */
export async function expectSearches(api: Served): Promise<void> {
  const find = async (filter, page = '') => {
    const query = `query($filter: RunFilter) { runs(filter: $filter ${page}) { totalCount nodes { id } pageInfo { endCursor } } }`;
    const { nodes, totalCount, pageInfo } = await api.ask(query, { filter });
    return { ids: nodes.map(({ id }) => id), totalCount, ...pageInfo };
  };
  const ids: Record<string, string> = {};
  for (const [name, start] of Object.entries(RUNS)) {
    const { id } = await api.ask('mutation($input: StartRunInput!) { startRun(input: $input) { id } }', {
      input: { workflow: 'searched', ...start },
    });
    ids[name] = id;
    for (const search of [id, `…${id.slice(-7)}`, id.slice(5, 16).toUpperCase()]) {
      expect(await find({ search }), search).toMatchObject({ ids: [id], totalCount: 1 });
    }
  }
  for (const [search, ...found] of CASES) {
    const expected = { ids: found.map((name) => ids[name]), totalCount: found.length };
    expect(await find({ search, workflow: 'searched' }), search).toMatchObject(expected);
  }
  const { endCursor } = await find({ search: 'parcel' }, 'first: 3');
  expect(await find({ search: 'parcel' }, `after: "${endCursor}"`)).toMatchObject({ ids: [ids.order], totalCount: 4 });
  expect((await find({ search: 'parcel', ids: [ids.signs, 'none'], degraded: false })).ids).toEqual([ids.signs]);
}
