// Faults of the process itself, and what it leaves in its folder of owners.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, utimesSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SYSTEM_CLOCK } from '../../packages/runtime/src/run/clock.ts';
import { LeaseManager } from '../../packages/runtime/src/run/lease-manager.ts';
import { scratchProject } from '../support/index.ts';
import { decision, stage } from './stage.ts';

/** Each decision draws one random number. */
function breakDecision(after: number) {
  const random = vi.spyOn(SYSTEM_CLOCK, 'random');
  onTestFinished(() => random.mockRestore());
  for (let left = after; left > 0; left -= 1) random.mockReturnValueOnce(0.5);
  random.mockImplementationOnce(() => {
    throw new Error('A fault in the engine');
  });
}

async function pausedRun() {
  const staged = await stage();
  const runtime = await staged.open();
  const runId = await runtime.runs.start(await staged.define({ nodes: { a: staged.service.act({ approve: true }) } }));
  await runtime.runs.rested(runId);
  return { ...staged, runtime, runId };
}

test('whoever waits for a run is told if it breaks as it is taken up', async () => {
  const { runtime, runId, store } = await pausedRun();
  await store.database.query('UPDATE "Run" SET "wakeAt" = 0');
  breakDecision(0);
  await expect(runtime.runs.rested(runId)).rejects.toThrow('A fault in the engine');
});

test('a request that breaks a run at rest gets the cause, and can be made again', async () => {
  const { runtime, runId, reach } = await pausedRun();
  breakDecision(1);
  await expect(runtime.runs.request(runId, decision(`${runId}.e1`))).rejects.toThrow('A fault in the engine');
  await runtime.runs.request(runId, decision(`${runId}.e1`));
  await reach(runId, 'COMPLETED');
});

test("a request reaches its run's owner although that could not read it at first", async () => {
  const { open, define, service, reach, read } = await stage();
  const release = service.hold('do slow');
  const [owner, other] = [await open(), await open()];
  const runId = await owner.runs.start(
    await define({ nodes: { pay: service.act({ approve: true }), slow: service.act() } }),
  );
  await expect.poll(async () => (await read(runId)).escalations).toHaveLength(1);
  const { database } = owner.store;
  const { query } = database;
  let reads = 0;
  database.query = (text, ...values) =>
    text.includes('"RunRequest"') && ++reads === 2 ? Promise.reject(new Error('Locked')) : query(text, ...values);
  await other.runs.request(runId, decision(`${runId}.e1`));
  expect(reads).toBeGreaterThan(2);
  release();
  await reach(runId, 'COMPLETED');
});

function leasesIn(project) {
  const leases = new LeaseManager(project.path('owners'), 10_000);
  onTestFinished(() => leases.close());
  return leases;
}

test('a stray file among the owners does not stop the dead from being cleared away', async () => {
  const project = scratchProject();
  project.write('owners/.DS_Store', 'x');
  project.write('owners/dead/card', '');
  for (const name of ['.DS_Store', 'dead']) utimesSync(project.path(`owners/${name}`), 0, 0);
  await leasesIn(project).sweep();
  expect(existsSync(project.path('owners/dead'))).toBe(false);
});

test('a child whose start is not known is ended only if it was noted since the machine started', async () => {
  const project = scratchProject();
  const leases = leasesIn(project);
  const groupWithNoLeader = async () => {
    const leader = spawn('sh', ['-c', 'sleep 600 >&- & echo $!'], { detached: true });
    const [[printed]] = await Promise.all([once(leader.stdout, 'data'), once(leader, 'exit')]);
    const note = `owners/${leases.ownerId}/${leader.pid}.`;
    project.write(note, '');
    return { pid: Number(printed), note };
  };
  const isAlive = ({ pid }) => /^\s*[^Z\s]/.test(String(execFileSync('sh', ['-c', `ps -o stat= -p ${pid} || true`])));
  const [stranger, child] = [await groupWithNoLeader(), await groupWithNoLeader()];
  utimesSync(project.path(stranger.note), 0, 0);
  leases.endChildrenOf(leases.ownerId);
  await expect.poll(() => isAlive(child)).toBe(false);
  expect(isAlive(stranger)).toBe(true);
  process.kill(stranger.pid);
});
