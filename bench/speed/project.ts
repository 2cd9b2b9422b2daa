import { type Ending, Project, type Served } from '../../test/support/index.ts';
import { STEPS } from './trials.ts';

export type { Project, Served };

/** A benchmark asks faster than a token may by default. */
export const UNTHROTTLED = { limits: { requestsPerMinute: 10_000_000 } };

export function step(name: string, fields: object = {}): object {
  return { call: `${STEPS}#${name}`, idempotent: true, ...fields };
}

/** Nodes named `step0`, `step1`… of which each needs the one before. */
export function chainOf(steps: object[]): Record<string, object> {
  return Object.fromEntries(steps.map((node, at) => [`step${at}`, { ...node, needs: at ? [`step${at - 1}`] : [] }]));
}

/** The project is on default settings unless `work` writes some. */
export async function inProject<T>(work: (project: Project) => Promise<T>): Promise<T> {
  const project = new Project();
  return work(project).finally(() => project.close());
}

export async function exited(ending: Promise<Ending>, expected: number | null = 0): Promise<Ending> {
  const { code, stdout, stderr } = await ending;
  if (code !== expected) throw new Error(`The command exited with ${code}: ${stderr || stdout.slice(0, 500)}`);
  return ending;
}
