// The tasks as a Reweave project, run through the built library.
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type * as Library from '../../apps/cli/src/library.ts';
import type { Ending } from './judge.ts';
import { examplesOf, KINDS, type Kind, type KindName, type Material, OPTIONS } from './kinds.ts';
import { MODELS } from './models.ts';

const CHAIN = MODELS.map((model) => `local/${model}`);

export interface Project {
  run(kind: KindName, material: Material): Promise<Ending & { repairs: string[] }>;
  close(): Promise<void>;
}

function settingsOf(url: string): object {
  const facts = (tier: number): object => ({ tier, usdPerMillion: { input: 0, output: 0 } });
  return {
    providers: { local: { baseUrl: `${url}/v1`, timeout: '30m', hedge: false } },
    models: Object.fromEntries(CHAIN.map((model, index) => [model, facts(index + 1)])),
  };
}

function workflowOf(name: string, kind: Kind, url: string): object {
  const material = '{{ input.material }}';
  const isList = name === 'long';
  const prompt = isList ? '{{ with.material | join: "\n" }}' : '{{ with.material }}';
  const answer = {
    llm: { models: CHAIN, system: kind.instruction, messages: examplesOf(kind), prompt, ...OPTIONS },
    with: { material },
    schema: kind.schema,
    ...(isList && { split: 'material' }),
  };
  const check = { http: { url: `${url}/check/${name}`, body: { answer: '{{ output }}', material } } };
  const book = { needs: 'answer', http: { url: `${url}/bookings`, body: '{{ needs.answer }}' } };
  return {
    nodes: kind.gate === 'api' ? { answer, book } : { answer: { ...answer, check } },
    output: '{{ needs.answer }}',
  };
}

/** All its runs share one store, and with it their history. */
export async function openProject(url: string): Promise<Project> {
  const { createRuntime }: typeof Library = await import(new URL('../../dist/library.js', import.meta.url).href);
  const directory = await mkdtemp(join(tmpdir(), 'reweave-real-'));
  const write = (file: string, content: object): Promise<void> =>
    writeFile(join(directory, file), stringify(content, { aliasDuplicateObjects: false }));
  await mkdir(join(directory, 'workflows'));
  await write('reweave.yaml', settingsOf(url));
  for (const [name, kind] of Object.entries(KINDS)) await write(`workflows/${name}.yaml`, workflowOf(name, kind, url));
  const runtime = await createRuntime({ directory });
  return {
    async run(kind, material) {
      const run = await runtime.runs.wait(await runtime.runs.start(kind, { input: { material } }));
      const repairs = run.mutations.map(({ strategy }) => strategy);
      if (run.status === 'COMPLETED') return { answer: structuredClone(run.output), repairs };
      return { gaveUp: run.escalations.at(-1)?.summary ?? run.failureReason ?? run.status, repairs };
    },
    async close() {
      await runtime.close();
      await rm(directory, { recursive: true });
    },
  };
}
