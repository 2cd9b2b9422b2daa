import { expect, test } from 'vitest';
import { codeOf, served } from '../testing/served.ts';

const RESOLVE_INCIDENT =
  'mutation($input: ResolveEscalationInput!) { resolveIncident(input: $input) { succeeded refusals { code } } }';

async function paused(api, count, workflow = 'breakable', input = () => ({})) {
  const runs = [];
  for (let run = 0; run < count; run += 1) runs.push(await api.reach(await api.start(workflow, input(run)), 'PAUSED'));
  return runs;
}

test('an incident is one row, can be taken and released, and is decided at once', async () => {
  const api = await served({ config: { breaker: { threshold: 100 } } });
  const runs = await paused(api, 3);
  const inbox = await api.ask(
    '{ incidents { nodes { id runCount workflows assignee escalation { id recommendations { id action } } } } }',
  );
  expect(inbox.nodes).toMatchObject([
    { runCount: 3, workflows: ['breakable'], assignee: null, escalation: { id: runs[0].escalations[0].id } },
  ]);
  const [{ id, escalation }] = inbox.nodes;
  expect(await api.ask('mutation($id: ID!) { takeIncident(id: $id) { assignee } }', { id })).toEqual({
    assignee: 'ana',
  });
  expect(await api.ask('mutation($id: ID!) { releaseIncident(id: $id) { assignee } }', { id })).toEqual({
    assignee: null,
  });
  expect(codeOf(await api.post(RESOLVE_INCIDENT, { input: { id, action: 'PROVIDE_OUTPUT', output: {} } }))).toBe(
    'BAD_USER_INPUT',
  );

  api.write('workflows/fixed');
  const input = {
    id,
    recommendationId: escalation.recommendations.find(({ action }) => action === 'RETRY').id,
    note: 'Remounted.',
  };
  expect(await api.ask(RESOLVE_INCIDENT, { input })).toEqual({ succeeded: 3, refusals: [] });
  for (const run of runs) await api.reach(run.id, 'COMPLETED');
  expect((await api.post(RESOLVE_INCIDENT, { input })).errors[0]).toMatchObject({
    message: expect.stringContaining('ana'),
    extensions: { code: 'CONFLICT' },
  });
  expect(await api.ask('{ incidents { totalCount } }')).toEqual({ totalCount: 0 });
  const trail = await api.ask('{ auditTrail(filter: { action: "resolveIncident" }) { nodes { by reason } } }');
  expect(trail.nodes).toEqual(Array(3).fill({ by: 'ana', reason: 'Remounted.' }));
});

test('a decision on an incident reaches only the escalations that are named, and without names harms no unseen run', async () => {
  const api = await served({ config: { breaker: { threshold: 100 } } });
  const runs = await paused(api, 4, 'breakable', (run) => ({ order: { number: run } }));
  const [first, second, third, unseen] = runs.map(({ escalations }) => escalations[0].id);
  const id = runs[0].escalations[0].incidentId;
  const decide = (input, ids?) =>
    api.post(
      `mutation($input: ResolveEscalationInput!, $ids: [ID!]) {
        resolveIncident(input: $input, escalationIds: $ids) { succeeded refusals { id code } }
      }`,
      { input: { id, ...input }, ids },
    );
  const output = { action: 'PROVIDE_OUTPUT', output: { saved: 1 } };
  const refusals = [await decide(output), await decide({ action: 'ABORT' }), await decide(output, [first, 'absent'])];
  expect(refusals.map(codeOf)).toEqual(['BAD_USER_INPUT', 'BAD_USER_INPUT', 'NOT_FOUND']);

  await api.resolve({ id: third, ...output });
  const { recommendations } = await api.ask(
    'query($id: ID!) { escalation(id: $id) { recommendations { id action } } }',
    { id: second },
  );
  const recommendationId = recommendations.find(({ action }) => action === 'ABORT').id;
  expect((await decide({ recommendationId }, [first, second, third])).data.resolveIncident).toEqual({
    succeeded: 2,
    refusals: [{ id: third, code: 'CONFLICT' }],
  });
  const list = (given) => api.ask(`{ escalations(${given}) { nodes { id suppliedOutput run { caption } } } }`);
  expect((await list('filter: { status: [OPEN] }')).nodes).toMatchObject([
    { id: unseen, run: { caption: 'number: 3' } },
  ]);
  expect((await list('order: CLOSED')).nodes).toMatchObject([
    { id: first },
    { id: second },
    { id: third, suppliedOutput: { saved: 1 } },
  ]);
});

test('approving an incident approves only the action that was shown', async () => {
  const pay = { nodes: { pay: { call: './steps.mjs#load', with: { amount: '{{ input.amount }}' }, approve: true } } };
  const api = await served({ files: { 'workflows/pay.json': pay } });
  const [shown, larger] = await paused(api, 2, 'pay', (run) => ({ amount: [5, 5000][run] }));
  await api.ask(RESOLVE_INCIDENT, { input: { id: shown.escalations[0].incidentId, action: 'APPROVE' } });
  await api.reach(shown.id, 'COMPLETED');
  const waiting = await api.ask('{ escalations(filter: { status: [OPEN] }) { nodes { runId pendingAction } } }');
  expect(JSON.stringify(waiting.nodes.find(({ runId }) => runId === larger.id).pendingAction)).toContain('5000');
});

test('an escalation says what an abort would undo, checks an output, and previews a patch that then applies', async () => {
  const api = await served();
  const [
    {
      id: runId,
      escalations: [{ id }],
    },
  ] = await paused(api, 1);
  const { run, node } = await api.ask(
    'query($id: ID!) { escalation(id: $id) { run { seq sideEffects { nodeId undoable } } node { input } } }',
    { id },
  );
  expect(run.sideEffects).toEqual([{ nodeId: 'load', undoable: true }]);
  expect(node.input).toEqual({ needs: { load: 20 }, with: {} });
  const problems = (output) =>
    api.ask('query($id: ID!, $output: JSON) { outputProblems(escalationId: $id, output: $output) }', { id, output });
  expect([await problems({ saved: 1 }), await problems({})]).toEqual([[], [expect.stringContaining('saved')]]);

  const preview = (patch) =>
    api.post(
      'query($id: ID!, $patch: JSON!) { patchPreview(escalationId: $id, patch: $patch) { diff { after { id } } } }',
      { id, patch },
    );
  expect(codeOf(await preview([{ type: 'ADD_NODE', id: 'shell', run: ['id'] }]))).toBe('BAD_USER_INPUT');
  expect(codeOf(await preview([{ type: 'ADD_EDGE', from: 'tell', to: 'save' }]))).toBe('BAD_USER_INPUT');
  const patch = [
    { type: 'ADD_NODE', id: 'extra', skill: 'spare' },
    { type: 'ADD_EDGE', from: 'extra', to: 'save' },
  ];
  const touched = (await preview(patch)).data.patchPreview.diff.after.map(({ id }) => id);
  api.write('workflows/fixed');
  expect((await api.resolve({ id, action: 'APPLY_PATCH', patch })).errors).toBeUndefined();
  const done = await api.reach(
    runId,
    'COMPLETED',
    `nodes { id needs } graph { id needs } written: graph(version: 0) { id } changed: nodes(changedSince: ${run.seq}) { id }`,
  );
  expect(done.graph).toEqual(done.nodes);
  expect(done.written.map(({ id }) => id)).toEqual(['load', 'save', 'tell']);
  expect(done.changed.map(({ id }) => id).sort()).toEqual([...touched, 'tell'].sort());
});

test('runs are cancelled in bulk, and each refusal is told', async () => {
  const api = await served();
  const finished = await api.reach(await api.start('simple'), 'COMPLETED');
  const ids = await Promise.all([1, 2, 3].map(() => api.start('outside')));
  const cancel = (args) =>
    api.post(`mutation { cancelRuns(${args} reason: "Wrong batch.") { succeeded refusals { id code } } }`);
  expect(codeOf(await cancel(''))).toBe('BAD_USER_INPUT');
  expect((await cancel(`ids: ${JSON.stringify([ids[0], finished.id])}`)).data.cancelRuns).toEqual({
    succeeded: 1,
    refusals: [{ id: finished.id, code: 'CONFLICT' }],
  });
  await api.reach(ids[0], 'CANCELLED');
  expect((await cancel('filter: {}')).data.cancelRuns).toEqual({ succeeded: 2, refusals: [] });
  for (const id of ids) await api.reach(id, 'CANCELLED');
  expect(await api.ask('mutation { claimTasks(queue: "maths") { token } }')).toEqual([]);
});

test('a remembered fix is listed and revoked, and a flagged output opens an escalation', async () => {
  const api = await served();
  const [
    {
      id: runId,
      escalations: [{ id }],
    },
  ] = await paused(api, 1);
  api.write('workflows/fixed');
  await api.resolve({ id, action: 'RETRY', remember: true });
  await api.reach(runId, 'COMPLETED');
  const live = () => api.ask('{ rememberedFixes(filter: { revoked: false }) { nodes { id rememberedBy } } }');
  expect((await live()).nodes).toEqual([{ id, rememberedBy: 'ana' }]);
  await api.ask('mutation($id: ID!) { revokeRememberedFix(id: $id) { id } }', { id });
  expect((await live()).nodes).toEqual([]);
  const flagged = await api.ask(
    'mutation($runId: ID!) { flagOutput(runId: $runId, nodeId: "save", reason: "Stale.") { escalations { kind affectedNodeIds } } }',
    { runId },
  );
  expect(flagged.escalations.at(-1)).toEqual({ kind: 'FLAGGED_OUTPUT', affectedNodeIds: ['tell'] });
  const trail = await api.ask('{ auditTrail(filter: { by: "ana" }) { nodes { action } } }');
  expect(trail.nodes.map(({ action }) => action).sort()).toEqual([
    'flagOutput',
    'resolveEscalation',
    'revokeRememberedFix',
    'startRun',
  ]);
});

test("a secret in a worker's answer is never stored", async () => {
  const leak = {
    nodes: {
      fetch: { worker: 'q' },
      use: { needs: 'fetch', call: './steps.mjs#load', with: { key: '{{ secrets.KEY }}' } },
    },
  };
  const api = await served({ files: { 'workflows/leak.json': leak }, env: { KEY: 'made-up-key-123' } });
  const id = await api.start('leak');
  const [{ token }] = await api.ask('mutation { claimTasks(queue: "q", waitMs: 30000) { token } }');
  await api.ask('mutation($token: String!) { completeTask(token: $token, output: "got made-up-key-123") }', { token });
  const run = await api.reach(id, 'COMPLETED', 'warnings { kind } node(id: "fetch") { output }');
  expect(JSON.stringify(await api.store.db.task.findMany())).not.toContain('made-up');
  expect(run).toMatchObject({ node: { output: 'got [redacted]' }, warnings: [] });
});
