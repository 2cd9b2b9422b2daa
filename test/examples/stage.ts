import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startModels } from '../../apps/cli/src/demo/models.ts';
import { notesServer } from '../../apps/cli/src/demo/notes-server.ts';
import { ROOT, scratchProject } from '../support/index.ts';

/** A copy of the examples, unchanged, whose settings point their providers at the simulator. */
export async function exampleProject(settings = {}) {
  const models = await startModels();
  onTestFinished(() => models.close());
  const project = scratchProject();
  for (const folder of ['workflows', 'starter'])
    cpSync(join(ROOT, 'examples', folder), project.path(folder), { recursive: true });
  const simulated = (name) => [name, { baseUrl: models.baseUrl(name), simulated: true }];
  project.settings({
    providers: Object.fromEntries(['anthropic', 'openai', 'google'].map(simulated)),
    fallback: ['anthropic/claude-sonnet-5-5', 'openai/gpt-6.1-sol', 'google/gemini-3.8-flash'],
    reviewers: ['openai/gpt-6.1-sol', 'google/gemini-3.8-flash'],
    mcp: { notes: { run: notesServer().run } },
    ...settings,
  });
  const run = async (name, input = {}) =>
    (await project.json('run', `workflows/${name}.yaml`, '--input', JSON.stringify(input))).value;
  return { project, models, run };
}
