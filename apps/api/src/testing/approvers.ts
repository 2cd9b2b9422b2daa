import { signPersonIn } from '@reweave/runtime';
import { expect } from 'vitest';
import { codeOf, type Served } from './served.ts';

const approve = { by: { groups: 'finance', notStarter: true } };
export const APPROVED = { 'workflows/refund.json': { nodes: { pay: { call: './steps.mjs#save', approve } } } };

const OIDC = {
  roles: { ADMIN: ['staff'], OPERATOR: [], VIEWER: [] },
  label: 'test',
  tenant: 'default',
  sessionMs: 3_600_000,
};
const START = 'mutation { startRun(input: { workflow: "refund" }) { id } }';
const DECIDE = 'mutation($input: ResolveEscalationInput!) { resolveEscalation(input: $input) { resolvedBy } }';
const BULK = `mutation($id: ID!, $ids: [ID!]) {
  resolveIncident(input: { id: $id, action: ABORT }, escalationIds: $ids) { succeeded refusals { id } } }`;
const READ = 'query($id: ID!) { escalation(id: $id) { whoMayDecide whyRuledOut } }';

/** Runs start on `api` and are decided on `other`, which may be the same server. */
export async function expectApproversToHold(api: Served, other: Served): Promise<void> {
  const person = async (name: string, ...groups: string[]) => {
    const session = await signPersonIn(api.store, OIDC, { subject: name, name, groups: ['staff', ...groups] });
    const headers = { cookie: `reweave-session-${new URL(other.server.url).port}=${session}` };
    return async (query: string, variables = {}) =>
      (await other.request('/graphql', { bearer: null, headers, body: { query, variables } })).json();
  };
  const [eve, fay, gil] = [await person('eve', 'finance'), await person('fay', 'finance'), await person('gil')];
  const waiting = async (runId: string, count = 1) => {
    await expect.poll(async () => (await api.reach(runId, 'PAUSED')).escalations.length).toBe(count);
    return { runId, ...(await api.reach(runId, 'PAUSED')).escalations.at(-1) };
  };

  const { secret } = (await eve('mutation { createToken(name: "script", role: OPERATOR) { secret } }')).data
    .createToken;
  const own = await waiting((await eve(START)).data.startRun.id);
  const scripted = await waiting((await api.ask(START, {}, secret)).id);
  const fays = await waiting((await fay(START)).data.startRun.id);
  expect((await eve(READ, own)).data.escalation).toEqual({
    whoMayDecide: 'Only a member of `finance` may decide, but not whoever started the run (`eve`).',
    whyRuledOut: '`eve` started this run, so somebody else must decide.',
  });
  expect((await eve(READ, scripted)).data.escalation.whyRuledOut).toContain('same person');
  expect((await fay(READ, own)).data.escalation.whyRuledOut).toBeNull();
  for (const decision of [{ action: 'APPROVE' }, { action: 'REJECT' }, { action: 'PROVIDE_OUTPUT', output: 1 }]) {
    for (const who of [eve, gil])
      for (const { id } of [own, scripted])
        expect(codeOf(await who(DECIDE, { input: { id, ...decision } }))).toBe('FORBIDDEN');
  }

  // Both fail alike once they are approved, and so share an incident.
  const approved = await fay(DECIDE, { input: { id: own.id, action: 'APPROVE' } });
  expect(approved.data.resolveEscalation).toEqual({ resolvedBy: 'fay' });
  await eve(DECIDE, { input: { id: fays.id, action: 'APPROVE' } });
  const failed = [await waiting(own.runId, 2), await waiting(fays.runId, 2)];
  const bulk = { id: failed[0].incidentId, ids: failed.map(({ id }) => id) };
  expect(codeOf(await gil(BULK, bulk))).toBe('FORBIDDEN');
  expect((await fay(BULK, bulk)).data.resolveIncident).toEqual({ succeeded: 1, refusals: [{ id: failed[1].id }] });
  await api.reach(own.runId, 'FAILED');

  // The replay does what eve asked for, whoever starts it.
  await gil('mutation($runId: ID) { replayDeadLetters(input: { filter: { runId: $runId } }) { id } }', own);
  const replay = () => api.store.db.run.findFirst({ where: { replayOf: own.runId } });
  await expect.poll(replay).not.toBeNull();
  const { id } = await waiting((await replay()).id);
  expect(codeOf(await eve(DECIDE, { input: { id, action: 'APPROVE' } }))).toBe('FORBIDDEN');
  expect((await fay(DECIDE, { input: { id, action: 'REJECT' } })).errors).toBeUndefined();
}
