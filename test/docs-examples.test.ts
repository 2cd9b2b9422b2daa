import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../packages/runtime/src/files/testing/project.ts';

const SETTINGS =
  /^(providers|models|fallback|reviewers|planner|breaker|retry|lease|retention|synchronous|signingKeyEnv|notify|publicUrl|limits|database|temporal):/m;
const KEYS = ['OPENAI_API_KEY', 'ANTHROPIC_API_KEY', 'GEMINI_API_KEY', 'DEEPSEEK_API_KEY', 'GROQ_API_KEY'];

const root = new URL('../', import.meta.url);
const pages = ['', 'docs/'].flatMap((folder) =>
  readdirSync(new URL(folder || '.', root))
    .filter((name) => name.endsWith('.md'))
    .map((name) => folder + name),
);
const blocks = pages.flatMap((page) => {
  const text = readFileSync(new URL(page, root), 'utf8');
  return Array.from(text.matchAll(/^( *)```ya?ml\n(.*?)^ *```/gms), ({ 1: indent, 2: body, index }) => ({
    where: `${page}:${text.slice(0, index).split('\n').length}`,
    yaml: body.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }));
});
const workflows = blocks.filter(({ yaml }) => /^nodes:/m.test(yaml));
const settings = blocks.filter((block) => !workflows.includes(block) && SETTINGS.test(block.yaml));

/** A project with the variables and modules that the example names, as its reader's would have. */
function projectFor(yaml, files = {}) {
  const named = (pattern) => Array.from(yaml.matchAll(pattern), ([, name]) => name);
  const variables = [...KEYS, ...named(/(?:secrets\.|Env: )(\w+)/g)].map((name) => [name, 'postgresql://example']);
  const modules = named(/call: "?([\w./-]+)/g).map((name) => [name, '']);
  return project({ ...Object.fromEntries(modules), ...files }, Object.fromEntries(variables));
}

test.each(workflows)('the workflow at $where is valid', async ({ yaml }) => {
  expect((await projectFor(yaml).load(yaml)).nodes).not.toEqual([]);
});

test.each(settings)('the settings at $where are valid', async ({ yaml }) => {
  await expect(projectFor(yaml, { 'reweave.yaml': yaml }).settings()).resolves.toBeDefined();
});

test.each([
  ['workflow', 'workflows'],
  ['settings', 'settings'],
])('every %s field is in the reference', (schema, page) => {
  const reference = readFileSync(new URL(`docs/${page}.md`, root), 'utf8');
  const fields = new Set();
  JSON.parse(readFileSync(new URL(`schemas/${schema}.json`, root), 'utf8'), (key, value) => {
    if (key === 'properties') for (const field of Object.keys(value)) fields.add(field);
    return value;
  });
  fields.delete('$schema');
  expect([...fields].filter((field) => !new RegExp(`[\`.{,] ?${field}\\b`).test(reference))).toEqual([]);
});
