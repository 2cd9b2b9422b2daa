import { expect, test } from 'vitest';
import { project, refusal } from '../files/testing/project.ts';
import { shown } from '../values/references.ts';
import { acceptInput, readInput } from './index.ts';
import { acceptStoredInput } from './input.ts';

const limits = { valueBytes: 100, nesting: 3 };

test('an input is read from text, JSON or YAML alike', async () => {
  const { write } = project();
  const json = '\uFEFF{\r\n"name": "世界", "id": 12345678901234567890, "n": 1.50}\r\n';
  const sources = [
    { text: json },
    { file: write('a b.JSON', json) },
    { file: write('a.yml', 'name: 世界\nid: 12345678901234567890\nn: 1.50') },
  ];
  for (const source of sources)
    expect(await readInput(source, limits)).toEqual({ name: '世界', id: 12345678901234567890n, n: 1.5 });
});

test('only the integers that would be rounded become bigints, however many escapes come first', async () => {
  const text = `["${'\\n'.repeat(4e6)}\\" 12345678901234567890\\\\", -12345678901234567890, 1234567890123456, 0.12345678901234567890]`;
  const [string, ...numbers] = await readInput({ text }, { ...limits, valueBytes: 9e6 });
  expect([string.trim(), ...numbers]).toEqual([
    '" 12345678901234567890\\',
    -12345678901234567890n,
    1234567890123456,
    0.12345678901234568,
  ]);
});

test('a bad input is refused with its cause', async () => {
  const { write, directory } = project();
  expect(await refusal(readInput({ text: '{name: 1}' }, limits))).toMatch(/^The input is not JSON: /);
  expect(await refusal(readInput({ file: write('a.json', '\n') }, limits))).toMatch(/it is empty/);
  expect(await refusal(readInput({ file: directory }, limits))).toMatch(/is a folder/);
  expect(await refusal(readInput({ text: '[[[[1]]]]' }, limits))).toMatch(/more than 3 levels/);
  expect(await refusal(readInput({ text: `"${'é'.repeat(50)}"` }, limits))).toMatch(/limit of 100 bytes/);
  expect(await refusal(readInput({ file: write('b.json', ' '.repeat(101)) }, limits))).toMatch(/limits.valueBytes/);
  expect(await readInput({ text: '[[[1]]]' }, limits)).toEqual([[[1]]]);
});

test('an accepted input fits the schema and holds no secret', async () => {
  const { load, settings } = project({}, { TOKEN: 'hush-hush' });
  const workflow = await load({
    input: { required: ['branch'] },
    nodes: { a: { run: ['echo', '{{ secrets.TOKEN }}'] } },
  });
  const stored = await acceptInput(workflow, { branch: 'a hush-hush' }, await settings());
  expect(shown(stored)).toEqual({ branch: 'a [redacted]' });
  expect(await acceptStoredInput(workflow, stored, await settings())).toEqual(stored);
  expect(await refusal(acceptInput(workflow, undefined, await settings()))).toMatch(
    /input must have required property 'branch'/,
  );
});
