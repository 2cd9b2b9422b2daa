import { expect, test } from 'vitest';
import { PATIENTLY, useCluster } from './cluster.ts';
import { call } from './witness.ts';

const SECRET = 'the secret of this webhook';
const nodes = { work: call() };
const cluster = useCluster({
  tick: { triggers: [{ schedule: '* * * * * *', overlap: 'allow' }], nodes },
  hooked: { triggers: [{ webhook: 'token', secretEnv: 'HOOK' }], nodes },
  turns: { limit: { runs: 1, key: '{{ input.key }}' }, nodes },
});
cluster.project.env.HOOK = SECRET;

test('two servers fire each time once, and a pause through one holds for both', async () => {
  const [one, other] = cluster.apis;
  const triggerOf = async (api) =>
    (await api.ask('{ triggers(workflow: "tick") { schedule { pausedBy } firings { at outcome count runId } } }'))
      .triggers[0];
  const started = async () => (await triggerOf(one)).firings.filter(({ outcome }) => outcome === 'STARTED');
  await expect.poll(async () => (await started()).length, PATIENTLY).toBeGreaterThan(3);
  await one.ask('mutation { pauseSchedule(workflow: "tick") { id } }');
  expect((await triggerOf(other)).schedule.pausedBy).not.toBeNull();
  const firings = await started();
  expect(new Set(firings.map(({ at, count }) => count === 1 && at)).size).toBe(firings.length);
  await other.reach(firings[0].runId, 'COMPLETED');
  expect(cluster.witness.of(firings[0].runId)).toHaveLength(1);
});

test('a delivery to both servers is one run, and their refusals add up', async () => {
  const deliver = ({ url }, secret) =>
    fetch(`${url}/hooks/default/hooked`, {
      method: 'POST',
      headers: { authorization: `Bearer ${secret}`, 'idempotency-key': 'a' },
    });
  const [first, again] = await Promise.all(cluster.apis.map(async (api) => (await deliver(api, SECRET)).json()));
  expect(again).toEqual(first);
  await cluster.apis[0].reach(first.runId, 'COMPLETED');
  const problems = () =>
    Promise.all(
      cluster.apis.map(
        async (api) => (await api.ask('{ triggers(workflow: "hooked") { problem { count } } }')).triggers[0].problem,
      ),
    );
  await problems();
  for (const api of [...cluster.apis, ...cluster.apis]) await deliver(api, 'another secret');
  await expect.poll(problems).toEqual([{ count: 4 }, { count: 4 }]);
});

test('runs with one key take turns across servers and workers, in the order that they came', async () => {
  const { apis, witness } = cluster;
  const ids = [];
  for (let place = 0; place < 4; place++)
    ids.push(await apis[place % 2].startRun('turns', { key: 'a', hold: place === 0 && 'work' }));
  // These race each other for their lines.
  const crowd = await Promise.all(
    Array.from({ length: 12 }, (_, place) => apis[place % 2].startRun('turns', { key: place % 3 })),
  );
  for (const id of crowd) await apis[0].reach(id, 'COMPLETED');
  const { run } = await apis[1].ask('query($id: ID!) { run(id: $id) { status placeInLine { ahead heldBy } } }', {
    id: ids[3],
  });
  expect(run).toEqual({ status: 'WAITING', placeInLine: { ahead: 3, heldBy: [ids[0]] } });
  await apis[0].ask('mutation($id: ID!) { cancelRun(id: $id) { id } }', { id: ids[1] });
  await expect.poll(() => witness.of(ids[0])).toHaveLength(1);
  witness.release();
  await apis[0].reach(ids[3], 'COMPLETED');
  expect(witness.visits.map(({ runId }) => runId).filter((id) => ids.includes(id))).toEqual(ids.toSpliced(1, 1));
});
