import { countRows, peek } from './database.ts';
import { countRuns, rested, startRuns, until } from './load.ts';
import { chainOf, exited, inProject, type Project, step } from './project.ts';
import { type Finding, type Options, type Report, timed } from './report.ts';

const UNDOS = 100;

/** The times that steps have noted in this file. */
function timesIn(project: Project, file: string): number[] {
  return project.read(file).split('\n').filter(Boolean).map(Number);
}

async function restart(project: Project, runs: number): Promise<Finding[]> {
  project.workflow('held', { nodes: chainOf([step('nothing'), step('holdUntilRestart')]) });
  // Only so that all of them are in mid-step at the kill. The second server is on default settings.
  project.write('reweave.yaml', { limits: { activeRuns: runs } });
  const first = await project.serve();
  await startRuns(first, runs, () => ({ workflow: 'held' }));
  await until('all runs to be in mid-step', () => timesIn(project, 'held').length === runs);
  await first.stop('SIGKILL');
  project.write('reweave.yaml', {});
  project.write('restarted', '');
  const start = Date.now();
  const second = await project.serve();
  await until('all runs to move', () => timesIn(project, 'moved').length === runs);
  await rested(second);
  if ((await countRuns(second, 'COMPLETED')) !== runs) throw new Error('Not every run was completed.');
  const value = (Math.max(...timesIn(project, 'moved')) - start) / 1000;
  return [
    { name: `${runs.toLocaleString('en')} interrupted runs moving after a restart`, value, unit: 's', atMost: 5 },
  ];
}

/** Leaves a run whose process was killed in the last of its steps. */
async function crash(project: Project, steps: number): Promise<void> {
  const needs = Array.from({ length: steps - 1 }, (_, at) => `step${at}`);
  const nodes = { ...Object.fromEntries(needs.map((id) => [id, step('nothing')])), last: step('dieOnce', { needs }) };
  await exited(project.exec('run', project.write('long.json', { nodes, output: '{{ needs.last }}' })), null);
}

async function replay(project: Project, steps: number): Promise<Finding[]> {
  await crash(project, steps);
  const events = countRows(project, 'Event').toLocaleString('en');
  if (countRows(project, 'Snapshot') > 0) throw new Error('A snapshot would shorten the replay.');
  const verifyMs = await timed(() => exited(project.exec('verify')));
  const recoverMs = await timed(() => exited(project.exec('recover')));
  return [{ name: `Verify and replay ${events} events`, value: (verifyMs + recoverMs) / 1000, unit: 's', atMost: 10 }];
}

async function checkpoint(project: Project, steps: number): Promise<Finding[]> {
  await crash(project, steps);
  peek(project, `UPDATE Event SET data = '{"$digest":"damaged"}' WHERE seq = 2 RETURNING seq`);
  const value = (await timed(() => exited(project.exec('recover')))) / 1000;
  if (countRows(project, `Event WHERE data LIKE '%"CHECKPOINT"%'`) === 0) throw new Error('No checkpoint was used.');
  const name = `Checkpoint recovery of ${steps.toLocaleString('en')} steps with a damaged log`;
  return [{ name, value, unit: 's', atMost: 5 }];
}

async function abort(project: Project): Promise<Finding[]> {
  const undoable = step('nothing', { idempotent: false, undo: { run: ['sh', '-c', 'echo 1 >> undone'] } });
  const nodes = chainOf([...Array(UNDOS).fill(undoable), step('failForGood')]);
  const escalation = { timeout: '1ms', onTimeout: 'fail' };
  project.workflow('saga', { repair: 'off', escalation, nodes });
  const served = await project.serve();
  await served.startRun('saga');
  await until('the step to fail', () => project.read('failed'), 1);
  await until(
    'the dead letter',
    () => {
      const { failures, letters } = peek<{ failures: number; letters: number }>(
        project,
        `SELECT count(*) AS failures, (SELECT count(*) FROM DeadLetter) AS letters FROM Event WHERE type = 'RunAborted'`,
      );
      if (failures > letters) throw new Error("The run's failure was stored without its dead letter.");
      return letters > 0;
    },
    1,
  );
  const [letterAt, failedAt] = [Date.now(), Number(project.read('failed'))];
  await rested(served);
  if (timesIn(project, 'workflows/undone').length !== UNDOS) throw new Error('Not every step was undone.');
  return [
    {
      name: `Compensation: ${UNDOS} undos, each a process`,
      value: (Date.now() - failedAt) / 1000,
      unit: 's',
      atMost: 30,
    },
    { name: 'Dead letter stored after its failure', value: (letterAt - failedAt) / 1000, unit: 's', atMost: 60 },
  ];
}

export async function measureRecovery({ quick }: Options): Promise<Report> {
  const share = quick ? 0.1 : 1;
  const findings = [
    await inProject((project) => restart(project, 1000 * share)),
    await inProject((project) => replay(project, 50_000 * share)),
    await inProject((project) => checkpoint(project, 2000 * share)),
    await inProject(abort),
  ];
  return { findings: findings.flat(), figures: null };
}
