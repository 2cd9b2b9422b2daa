import { exited, inProject, step } from './project.ts';
import { median, type Options, type Report, timed } from './report.ts';

/** Each is a project's first run, so it creates the database too. */
export async function measureCommand({ quick }: Options): Promise<Report> {
  const samplesMs: number[] = [];
  while (samplesMs.length < (quick ? 1 : 7)) {
    await inProject(async (project) => {
      const file = project.workflow('one', { nodes: { only: step('nothing') } });
      samplesMs.push(await timed(() => exited(project.exec('run', file))));
    });
  }
  const name = '`reweave run` of one step, from spawn to exit';
  return { findings: [{ name, value: median(samplesMs), unit: 'ms', atMost: 1000 }], figures: { samplesMs } };
}
