import { expect } from 'vitest';
import type { Served } from './served.ts';

/** On a server with the `GATED` files. It checks the two queries whose SQL is written by hand. */
export async function expectAuditAndIncidentSearch(api: Served) {
  const from = new Date().toISOString();
  const run = await api.reach(await api.start('gated'), 'PAUSED');
  const [{ id, incidentId }] = run.escalations;
  const incidents = async (search) =>
    (await api.ask('query($search: String) { incidents(filter: { search: $search }) { nodes { id } } }', { search }))
      .nodes;
  for (const search of ['APPROVAL', ' gated  Load ', 'ＧＡＴＥＤ'])
    expect(await incidents(search)).toContainEqual({ id: incidentId });
  for (const search of ['%', 'recommendations', 'gated save']) expect(await incidents(search)).toEqual([]);

  await api.resolve({ id, action: 'APPROVE' });
  const trail = async (filter) => {
    const fields = 'action run { workflow } escalation { resolvedWith }';
    const query = `query($filter: AuditFilter) { auditTrail(filter: $filter) { nodes { ${fields} } } }`;
    return (await api.ask(query, { filter: { from, ...filter } })).nodes;
  };
  const start = { action: 'startRun', run: { workflow: 'gated' }, escalation: null };
  const decision = { action: 'resolveEscalation', run: null, escalation: { resolvedWith: 'APPROVE' } };
  expect(await trail({})).toEqual([decision, start]);
  expect(await trail({ except: ['startRun'] })).toEqual([decision]);
  expect(await trail({ actions: ['startRun', 'signIn'] })).toEqual([start]);
  expect(await trail({ action: 'startRun', except: ['startRun'] })).toEqual([]);
  expect(await trail({ to: from })).toEqual([]);
}
