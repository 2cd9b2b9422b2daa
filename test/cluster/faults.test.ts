import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LEASE_MS, PATIENTLY, startKeyed, useCluster } from './cluster.ts';
import { startWorker } from './services.ts';
import { call } from './witness.ts';

const cluster = useCluster({
  order: {
    nodes: {
      prepare: { ...call(), idempotent: true },
      charge: { ...call(), needs: ['prepare'], undo: { run: ['true'] } },
      confirm: { ...call(), needs: ['charge'], idempotent: true },
    },
  },
  blocking: { nodes: { block: call('block') } },
});

let turn = 0;

/** As a client would: through either server, and again under the same key until one answers. */
function order(input = {}) {
  const key = randomUUID();
  return vi.waitFor(() => startKeyed(cluster.apis[turn++ % 2], 'order', key, input), PATIENTLY);
}

/** Holds runs in mid-step until one worker has both a safe step and an unsafe one in flight. */
async function pinWorker() {
  const pinned = [];
  for (let count = 0; ; count += 1) {
    const hold = count % 2 ? 'charge' : 'prepare';
    const id = await order({ hold });
    const visit = await vi.waitUntil(() => cluster.witness.of(id, hold)[0], PATIENTLY);
    pinned.push(visit);
    const other = pinned.find(({ pid, step }) => pid === visit.pid && step !== hold);
    if (!other) continue;
    const [safe, unsafe] = hold === 'charge' ? [other.runId, id] : [id, other.runId];
    const worker = cluster.workers.find(({ child }) => child.pid === visit.pid);
    return { worker, safe, unsafe, ids: pinned.map(({ runId }) => runId) };
  }
}

/** Injects the fault under load, lets every run end, and checks what must hold whatever the fault was. */
async function underLoad(fault) {
  const { witness, sql } = cluster;
  const [{ last }] = await sql(`SELECT coalesce(max("id"), '') AS last FROM "Run"`);
  const pinned = await pinWorker();
  let isLoading = true;
  onTestFinished(() => {
    isLoading = false;
  });
  const loading = (async () => {
    const ids = [];
    for (; isLoading || ids.length < 12; await sleep(200)) ids.push(await order());
    return ids;
  })();
  await sleep(1000);
  await fault(pinned);
  witness.release();
  await sleep(1000);
  isLoading = false;
  const ids = [...pinned.ids, ...(await loading)];

  const unfinished = `SELECT "id", "status", "ownerId" FROM "Run" WHERE "status" NOT IN ('COMPLETED', 'FAILED')`;
  await expect.poll(() => sql(unfinished), PATIENTLY).toEqual([]);
  const runs = await sql(`SELECT "id", "status" FROM "Run" WHERE "id" > '${last}'`);
  expect(runs.map(({ id }) => id).sort()).toEqual(ids.sort());
  const failed = runs.filter(({ status }) => status === 'FAILED').map(({ id }) => id);
  for (const id of ids) expect(witness.of(id, 'charge').length).toBeOneOf(failed.includes(id) ? [0, 1] : [1]);
  return { ...pinned, failed };
}

const statusOf = async (id) => (await cluster.sql(`SELECT "status" FROM "Run" WHERE "id" = '${id}'`))[0].status;

async function untilTakenOver({ safe, unsafe }) {
  await expect.poll(() => cluster.witness.of(safe, 'prepare').length, PATIENTLY).toBe(2);
  await expect.poll(() => statusOf(unsafe), PATIENTLY).toBe('FAILED');
}

/** A run may fail only because the worker was lost with its charge in flight, and it says so. */
async function expectOnlyUnknownOutcomes({ failed, safe, worker }) {
  expect(failed).not.toContain(safe);
  for (const id of failed) {
    expect((await cluster.apis[0].run(id)).failureReason).toMatch(/outcome of `charge` is unknown/);
    expect(cluster.witness.of(id).at(-1).pid).toBe(worker.child.pid);
  }
}

test('kill -9 of a worker', async () => {
  const result = await underLoad(async (pinned) => {
    await pinned.worker.stop('SIGKILL');
    await untilTakenOver(pinned);
  });
  cluster.workers[cluster.workers.indexOf(result.worker)] = await startWorker(cluster.project);
  await expectOnlyUnknownOutcomes(result);
});

test('a worker frozen and woken is fenced, and takes runs again', async () => {
  const result = await underLoad(async (pinned) => {
    pinned.worker.child.kill('SIGSTOP');
    await untilTakenOver(pinned).finally(() => pinned.worker.child.kill('SIGCONT'));
  });
  const { worker, safe, unsafe } = result;
  await expectOnlyUnknownOutcomes(result);
  await expect.poll(() => worker.stderr).toMatch(new RegExp(`${safe}.*taken the run over`));
  expect(cluster.witness.of(unsafe, 'confirm')).toEqual([]);
  expect(cluster.witness.of(safe, 'charge')[0].pid).not.toBe(worker.child.pid);
  const served = async () => (await cluster.apis[0].reach(await order(), 'COMPLETED')).output.confirm;
  await expect.poll(served, PATIENTLY).toBe(worker.child.pid);
});

test('a restart of Temporal aborts nothing, though a server dies with runs that it could not send', async () => {
  const { temporal, apis, workers, project } = cluster;
  const { failed, unsafe } = await underLoad(async ({ unsafe }) => {
    await temporal.stop();
    const complaint = /Temporal at 127\.0\.0\.1:\d+ cannot be reached/;
    for (const member of [apis[0].process, workers[0]]) await expect.poll(() => member.stderr).toMatch(complaint);
    await apis[0].stop('SIGKILL');
    [apis[0]] = await Promise.all([project.serve(), sleep(LEASE_MS)]);
    await temporal.start();
    const workflowId = `${cluster.taskQueue}/default/${unsafe}`;
    const describe = ['workflow', 'describe', '-o', 'json', '-w', workflowId];
    const placement = async () => JSON.parse(await temporal.command(...describe)).pendingActivities[0];
    // Temporal takes the worker for dead and places its run again, with the charge still in flight. If a heartbeat
    // comes before its timer fires, it does not, and the attempt is failed here to the same effect.
    await vi.waitFor(
      async () => {
        const { activityId, attempt, lastHeartbeatTime, lastStartedTime } = await placement();
        if (attempt === 1) await temporal.failActivity(workflowId, activityId);
        expect(attempt).toBeGreaterThan(1);
        expect(Date.parse(lastHeartbeatTime) - Date.parse(lastStartedTime)).toBeGreaterThan(LEASE_MS / 2);
      },
      { ...PATIENTLY, interval: 1000 },
    );
  });
  expect(failed).toEqual([]);
  expect(cluster.witness.of(unsafe)).toHaveLength(3);
  await expect.poll(() => workers[0].stderr).toContain('Temporal is back');
});

test('a restart of PostgreSQL aborts nothing', async () => {
  const { postgres, apis, workers, witness } = cluster;
  const { failed } = await underLoad(async () => {
    await postgres.stop();
    witness.release();
    const complaint = /PostgreSQL at 127\.0\.0\.1:\d+\/\w+ cannot be reached/;
    await expect(apis[1].startRun('order')).rejects.toThrow('The server cannot do this now. Try again.');
    for (const member of [apis[1].process, workers[0]]) await expect.poll(() => member.stderr).toMatch(complaint);
    await postgres.start();
  });
  expect(failed).toEqual([]);
});

test('a step that blocks the event loop for longer than the lease keeps its run', async () => {
  const id = await cluster.apis[0].startRun('blocking', { blockMs: 1.6 * LEASE_MS });
  await cluster.apis[1].reach(id, 'COMPLETED');
  expect(cluster.witness.of(id)).toHaveLength(1);
});

test('a worker that is stopped finishes its unsafe step and hands its runs over', async () => {
  const { failed, worker, unsafe } = await underLoad(async ({ worker }) => {
    worker.child.kill('SIGTERM');
    await expect.poll(() => worker.stderr).toContain('Stopping');
  });
  expect([failed, (await worker.ended).code]).toEqual([[], 0]);
  expect(cluster.witness.of(unsafe, 'confirm')[0].pid).not.toBe(worker.child.pid);
});

test('every chain is intact after all of this', async () => {
  const [{ count }] = await cluster.sql('SELECT count(*)::int FROM "Run"');
  expect((await cluster.project.json('verify')).value).toMatchObject({ intact: true, runs: count });
});
