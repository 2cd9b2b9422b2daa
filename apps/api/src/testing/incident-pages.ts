import { expect } from 'vitest';
import type { Served } from './served.ts';

export const GATED = { 'workflows/gated.json': { nodes: { load: { call: './steps.mjs#load', approve: true } } } };

/** On a server that has the `GATED` files and no run of them yet. */
export async function expectIncidentPages(api: Served) {
  const ids = [];
  while (ids.length < 3) ids.unshift((await api.reach(await api.start('gated'), 'PAUSED')).escalations[0].incidentId);
  const page = async (args, filter = 'workflow: "gated", kind: [APPROVAL, BUDGET]') => {
    const { edges, totalCount } = await api.ask(
      `{ incidents(filter: { ${filter} }, ${args}) { totalCount edges { cursor node { id } } } }`,
    );
    return { totalCount, ids: edges.map(({ node }) => node.id), cursors: edges.map(({ cursor }) => cursor) };
  };
  const whole = await page('first: 5');
  const [newest, , oldest] = whole.cursors;
  expect(whole).toMatchObject({ totalCount: 3, ids });
  expect(await page(`first: 1, after: "${newest}"`)).toMatchObject({ totalCount: 3, ids: [ids[1]] });
  expect((await page(`last: 1, before: "${oldest}"`)).ids).toEqual([ids[1]]);
  expect((await page(`first: 5, after: "${newest}", before: "${oldest}"`)).ids).toEqual([ids[1]]);
  for (const filter of ['kind: []', 'workflow: "simple"', 'workflow: "gated", audience: [INFRASTRUCTURE]'])
    expect(await page('first: 5', filter)).toMatchObject({ totalCount: 0, ids: [] });
}
