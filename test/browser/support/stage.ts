import { afterAll, beforeAll } from 'vitest';
import { type Script, type Simulator, startSimulator } from '../../../packages/simulator/src/index.ts';
import { Project, type Served } from '../../support/index.ts';

const STEPS = `
import { appendFileSync, existsSync } from 'node:fs';
const file = (name) => new URL(name, import.meta.url);
export const echo = (context) => context.with?.value ?? 'done';
export const note = (context) => appendFileSync(file(context.runId + '.log'), (context.output ? 'undo ' : 'do ') + context.nodeId + '\\n') ?? 'noted';
export function gated({ with: { gate }, input }) {
  if (!input.mended && !existsSync(file(gate + '.mended'))) throw new Error('The ' + gate + ' service refused the upload');
  return { url: 'uploaded' };
}`;

export const step = (name: string, more = {}) => ({ call: `./steps.mjs#${name}`, ...more });

/** A workflow whose `upload` fails until `stage.mend(name)`, after a side effect that can be undone. */
export function failing(name: string, upload = {}, more = {}) {
  const nodes = {
    reserve: step('note', { undo: step('note') }),
    upload: step('gated', { needs: 'reserve', with: { gate: name }, idempotent: true, ...upload }),
  };
  return { [name]: { ...more, nodes } };
}

interface Stage {
  project: Project;
  served: Served;
  simulator: Simulator;
  mend(name: string): void;
  /** What the run's `note` steps did and undid, in order. */
  effectsOf(runId: string): string[];
  /** Starts a run, waits until it pauses, and gives its id and the address of its incident. */
  pause(workflow: string, input?: object): Promise<{ id: string; path: string }>;
}

/** The built server for a test file, with these workflows and three simulated providers: `main`, `spare`, and `free` with no prices. */
export function useStage(
  workflows: Record<string, object>,
  { script, settings }: { script?: Script; settings?: object } = {},
): Stage {
  const stage = {
    mend: (name) => stage.project.write(`workflows/${name}.mended`, ''),
    effectsOf: (runId) => stage.project.read(`workflows/${runId}.log`).split('\n').filter(Boolean),
    async pause(workflow, input) {
      const id = await stage.served.startRun(workflow, input);
      await stage.served.reach(id, 'PAUSED');
      const { run } = await stage.served.ask('query($id: ID!) { run(id: $id) { escalations { incidentId } } }', { id });
      return { id, path: `/inbox/?incident=${encodeURIComponent(run.escalations.at(-1).incidentId)}` };
    },
  } as Stage;

  beforeAll(async () => {
    stage.simulator = await startSimulator({ script });
    stage.project = new Project();
    const provider = (name) => ({ type: 'openai-compatible', baseUrl: stage.simulator.baseUrl(name), simulated: true });
    const model = (family) => ({ family, tier: 1, usdPerMillion: { input: 3, output: 15 } });
    stage.project.settings({
      providers: { main: provider('main'), spare: provider('spare'), free: provider('free') },
      models: { 'main/one': model('one'), 'spare/two': model('two') },
      fallback: ['main/one'],
      ...settings,
    });
    stage.project.write('workflows/steps.mjs', STEPS);
    for (const [name, definition] of Object.entries(workflows)) stage.project.workflow(name, definition);
    stage.served = await stage.project.serve();
  });

  afterAll(async () => {
    await stage.project.close();
    await stage.simulator.close();
  });
  return stage;
}
