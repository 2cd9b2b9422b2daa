// The pipeline as a Reweave project, run through the built library.
import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import type * as Library from '../../apps/cli/src/library.ts';
import type { Order } from './orders.ts';
import { type Ending, type Fields, PROVIDERS, promptOf, SECOND_MS, type Step, USD_PER_MILLION } from './pipeline.ts';
import type { World } from './world.ts';

const BUILT = new URL('../../dist/', import.meta.url);
const MODELS = PROVIDERS.map((provider) => `${provider}/model`);
const seconds = (count: number): string => `${count * SECOND_MS}ms`;

export interface Project {
  run(order: Order): Promise<Ending>;
  /** Runs `reweave suggest --write`, and gives the number of suggestions. */
  writeSuggestions(): Promise<number>;
  close(): Promise<void>;
}

function settingsOf(world: World): object {
  const facts = (family: string): object => ({ family, tier: 2, usdPerMillion: USD_PER_MILLION });
  return {
    providers: Object.fromEntries(
      PROVIDERS.map((name) => [name, { baseUrl: world.providerUrl(name), simulated: true }]),
    ),
    models: Object.fromEntries(PROVIDERS.map((name) => [`${name}/model`, facts(name)])),
    retry: { delay: seconds(1), maxDelay: seconds(30) },
    breaker: { cooldown: seconds(30) },
  };
}

function workflowOf({ fault, toolsUrl }: World): object {
  const post = (path: string, fields: Fields = {}): object => {
    const body = Object.entries({ order: 'input.id', ...fields }).map(([name, source]) => [name, `{{ ${source} }}`]);
    return { http: { url: `${toolsUrl}/${path}`, body: Object.fromEntries(body) } };
  };
  const retry = { for: seconds(120) };
  const nodeOf = (step: Step): object => {
    const { id, kind, schema } = step;
    if (kind === 'model') {
      return {
        llm: { models: MODELS, prompt: promptOf(step, '{{ input.id }}', '{{ with.material }}') },
        with: { material: `{{ input.${step.reads} }}` },
        schema,
        retry,
        ...(step.reads === 'lines' && { split: 'material' }),
        ...(step.isChecked && { check: post(`check/${id}`, { output: 'output' }) }),
      };
    }
    const effects = {
      read: { idempotent: true },
      undoable: { undo: post(`undo/${id}`) },
      write: {},
      pivot: { pivot: true },
    };
    return {
      needs: step.needs,
      ...post(`tool/${id}`, step.request),
      schema,
      ...effects[kind],
      retry,
      ...(step.hasAlternative && { alternatives: ['second-tool'] }),
    };
  };
  return {
    skills: {
      'second-tool': { ...post('second-tool/rate', { day: 'input.day' }), idempotent: true },
      'rate-lookup': { ...post('tool/rate', { day: 'input.day' }), idempotent: true, topics: ['rate'] },
      'zone-table': { ...post('zones'), idempotent: true, topics: ['zone'] },
    },
    nodes: Object.fromEntries(fault.steps.map((step) => [step.id, nodeOf(step)])),
  };
}

/** All its runs share one store, and with it breakers and history. */
export async function openProject(world: World): Promise<Project> {
  const { createRuntime }: typeof Library = await import(new URL('library.js', BUILT).href);
  const directory = await mkdtemp(join(tmpdir(), 'reweave-healing-'));
  const write = (file: string, content: object): Promise<void> =>
    writeFile(join(directory, file), stringify(content, { aliasDuplicateObjects: false }));
  await mkdir(join(directory, 'workflows'));
  await write('reweave.yaml', settingsOf(world));
  await write('workflows/orders.yaml', workflowOf(world));
  let runtime = await createRuntime({ directory });
  return {
    async run({ input }) {
      const run = await runtime.runs.wait(await runtime.runs.start('orders', { input }));
      return {
        status: run.status === 'COMPLETED' ? 'finished' : 'asked',
        outputs: structuredClone(Object.fromEntries(run.nodes.map(({ id, output }) => [id, output]))),
        reason: run.escalations.at(-1)?.summary ?? run.failureReason ?? undefined,
      };
    },
    async writeSuggestions() {
      const command = [fileURLToPath(new URL('reweave.js', BUILT)), 'suggest', '--write', '--json'];
      await runtime.close();
      const { stdout } = await promisify(execFile)(process.execPath, command, { cwd: directory });
      runtime = await createRuntime({ directory });
      return JSON.parse(stdout).suggestions.length;
    },
    async close() {
      await runtime.close();
      await rm(directory, { recursive: true });
    },
  };
}
