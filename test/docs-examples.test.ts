import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../packages/runtime/src/files/testing/project.ts';

const SETTINGS =
  /^(providers|models|fallback|reviewers|planner|breaker|retry|lease|retention|synchronous|signingKeyEnv|notify|publicUrl|limits|database|temporal):/m;
const KEYS = ['OPENAI_API_KEY', 'ANTHROPIC_API_KEY', 'GEMINI_API_KEY', 'DEEPSEEK_API_KEY', 'GROQ_API_KEY'];

const root = new URL('../', import.meta.url);
const read = (file) => readFileSync(new URL(file, root), 'utf8');
const pages = ['', 'docs/'].flatMap((folder) =>
  readdirSync(new URL(folder || '.', root))
    .filter((name) => name.endsWith('.md'))
    .map((name) => folder + name),
);
const blocks = pages.flatMap((page) => {
  const text = read(page);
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
  ['workflow', ['workflows', 'actions']],
  ['settings', ['settings', 'secrets']],
])('every %s field is in the reference', (schema, names) => {
  const reference = names.map((name) => read(`docs/${name}.md`)).join('\n');
  const fields = new Set();
  JSON.parse(read(`schemas/${schema}.json`), (key, value) => {
    if (key === 'properties') for (const field of Object.keys(value)) fields.add(field);
    return value;
  });
  fields.delete('$schema');
  expect([...fields].filter((field) => !new RegExp(`[\`.{,] ?${field}\\b`).test(reference))).toEqual([]);
});

test('a file that a page shows under its link is shown as it is, and every recipe is shown', () => {
  const shown = pages.flatMap((page) => [
    ...read(page).matchAll(/^\[(examples\/\S+)\]\(\S+\)\n\n```\w+\n(.*?)^```/gms),
  ]);
  for (const [, file, code] of shown) expect(code, file).toBe(read(file));
  const recipes = readdirSync(new URL('examples/recipes', root)).map((name) => `examples/recipes/${name}`);
  expect(shown.map(([, file]) => file)).toEqual(expect.arrayContaining(recipes));
});

const proseOf = (page) => read(page).replace(/^ *```.*?^ *```/gms, '');
const linksOf = (page) =>
  Array.from(proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g), ([, path, anchor]) => ({
    file: path ? posix.join(posix.dirname(page), path) : page,
    anchor,
  }));
const anchorsOf = (page) =>
  Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(pages)('every link of %s leads somewhere', (page) => {
  const isBroken = ({ file, anchor }) =>
    !existsSync(new URL(file, root)) || (anchor !== '' && !anchorsOf(file).includes(anchor));
  expect(linksOf(page).filter(isBroken)).toEqual([]);
});

test('the README leads to every page', () => {
  expect(['README.md', ...linksOf('README.md').map(({ file }) => file)]).toEqual(expect.arrayContaining(pages));
});
