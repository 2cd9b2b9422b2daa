import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { codeMark } from './code-stamp.ts';
import { bench, outcomeOf } from './testing/bench.ts';

const calling = (source, rest, options) =>
  bench({ call: './s.mjs#f', ...rest }, { files: { 's.mjs': `export const f = ${source};` }, ...options });

describe('call', () => {
  test.each([
    ['./s.ts#f', 'export const f = ({ attempt }: { attempt: number }): number => attempt;'],
    ['./s.cjs#f', 'Object.assign(module.exports, { f: () => 1 });'],
    ['./s.mjs', 'export default async () => 1;'],
  ])('runs %s', async (call, source) => {
    expect(await outcomeOf({ call }, { files: { [call.split('#')[0]]: source } })).toMatchObject({
      type: 'output',
      output: 1,
    });
  });

  test.each([
    ['() => {}', null],
    ['() => ({ id: 1234567890123456789n })', { id: 1234567890123456789n }],
    ['() => ({ at: new Date(0), gone: undefined })', { at: '1970-01-01T00:00:00.000Z' }],
  ])('gives what JSON keeps of %s', async (source, output) => {
    expect((await (await calling(source)).perform()).output).toStrictEqual(output);
  });

  test("cannot change the run's state", async () => {
    const [input, needs] = [{ list: [1] }, { other: { list: [1] } }];
    const source =
      '(c) => { for (const { list } of [c.input, c.needs.other, c.with.given]) list.push(2); return c.input; }';
    const { perform } = await calling(source, { with: { given: '{{ input }}' } }, { input });
    expect((await perform({ needs })).output).toEqual({ list: [1, 2] });
    expect([input, needs]).toEqual([{ list: [1] }, { other: { list: [1] } }]);
  });

  test('is given its own needs, whether its thread has kept them from an earlier call or has had no room', async () => {
    const { perform } = await calling('({ input, needs }) => [input, needs]', {}, { input: { of: 'the run' } });
    const outputs = Array.from({ length: 100 }, (_, at) => [`n${at}`, [{ at }, at, `${at}`.repeat(2000)][at % 3]]);
    for (const part of [outputs.slice(0, 3), outputs.slice(0, 6), outputs, outputs.toReversed()]) {
      const needs = Object.fromEntries(part);
      expect((await perform({ needs })).output).toEqual([{ of: 'the run' }, needs]);
    }
  });

  test.each([
    [
      '() => { throw Object.assign(new Error("m"), { blame: "b", topic: "t" }) }',
      { kind: 'ACTION_FAILED', message: 'm', blame: 'b', topic: 't' },
    ],
    ['() => Promise.reject("m")', { kind: 'ACTION_FAILED', message: 'm' }],
    ['() => { throw null }', { kind: 'ACTION_FAILED', message: expect.stringMatching(/not an error/) }],
    [
      '() => { const a = []; a.push(a, a); return a }',
      {
        kind: 'ACTION_FAILED',
        message: expect.stringMatching(/cannot be written as JSON: .*circular/),
        retryable: false,
      },
    ],
    [
      '1',
      {
        kind: 'ACTION_FAILED',
        message: expect.stringMatching(/exports no function "f"/),
        didNothing: true,
        retryable: false,
      },
    ],
    [
      '(',
      {
        kind: 'ACTION_FAILED',
        message: expect.stringMatching(/^Cannot load .\/s.mjs/),
        didNothing: true,
        retryable: false,
      },
    ],
  ])('fails with %s', async (source, failure) => {
    expect((await (await calling(source)).perform()).failure).toStrictEqual(failure);
  });

  test('reports the fields that it reads, and its context can be copied like plain data', async () => {
    const source = `(c) => ({
      none: () => 1,
      one: () => c.input.id,
      throws() { throw new Error(c.needs.other); },
      copies() {
        const { signal, ...rest } = c;
        return [structuredClone(rest).input, { ...c.input }, JSON.parse(JSON.stringify(c)).input];
      },
    })[c.with.how]()`;
    const { perform } = await calling(source, {}, { input: { id: 1234567890123456789n, note: 'n' } });
    const doing = (how) => perform({ needs: { other: 'o' }, node: { with: { how } } });
    expect((await doing('none')).reads).toEqual({});
    expect(await doing('one')).toMatchObject({ output: '1234567890123456789', reads: { input: ['id'] } });
    expect((await doing('throws')).reads).toEqual({ needs: ['other'] });
    const { output, reads } = await doing('copies');
    expect(output).toEqual(Array(3).fill({ id: '1234567890123456789', note: 'n' }));
    expect(reads).toEqual({ input: ['id', 'note'], needs: ['other'] });
  });

  test.each(['s.mjs', 's.ts'])('takes up the fix to %s on the next try', async (name) => {
    const { perform, write } = await bench(
      { call: `./${name}#f` },
      { files: { [name]: 'export const f = () => { throw 1; };' } },
    );
    expect((await perform()).type).toBe('failure');
    write(name, 'export const f = () => "mended";');
    expect((await perform()).output).toBe('mended');
  });

  test.each(['s.mjs', 'other.mjs'])(
    'runs the import that its mark names, once s.mjs has loaded an older: %s',
    async (name) => {
      const module = "import { word } from './between.mjs'; export const f = () => word;";
      const files = { 's.mjs': module, 'other.mjs': module, 'between.mjs': "export * from './word.mjs';" };
      const { perform, write, directory } = await bench(
        { call: './s.mjs#f' },
        { files: { ...files, 'word.mjs': 'export const word = "old";' } },
      );
      expect((await perform()).output).toBe('old');
      write('word.mjs', 'export const word = "newer";');
      const action = { type: 'call', module: `./${name}`, name: 'f' };
      const code = codeMark(action, directory);
      expect(await perform({ node: { method: { action } } })).toMatchObject({ output: 'newer', code });
    },
  );

  const [esm, cjs] = [(word) => `export const word = "${word}";`, (word) => `exports.word = "${word}";`];
  const importing = (from) => `import { word } from '${from}'; export const f = () => word;`;
  const requiring = (from) => `const { word } = require('${from}'); exports.f = () => word;`;

  test.each([
    ['s.ts', importing('./lib'), 'lib/index.ts', esm],
    ['s.ts', importing('./word.tsx'), 'word.tsx', esm],
    ['s.ts', importing('./word'), 'word.mjs', esm],
    ['s.mjs', 'export const f = async () => (await import(`./word.mjs`)).word;', 'word.mjs', esm],
    ['s.cjs', requiring('./lib/'), 'lib/index.js', cjs],
    ['lib/s.cjs', requiring('..'), 'index.js', cjs],
  ])('takes up an edit to what %s imports: %s', async (module, source, imported, holding) => {
    const files = { [module]: source, [imported]: holding('old') };
    const { perform, write, directory } = await bench({ call: `./${module}#f` }, { files });
    const old = await perform();
    write(imported, holding('newer'));
    const code = codeMark({ type: 'call', module, name: 'f' }, directory);
    expect([old.output, code === old.code]).toEqual(['old', false]);
    expect(await perform()).toMatchObject({ output: 'newer', code });
  });

  test('takes up an edit to a linked module, and to what that imports', async () => {
    const files = {
      'real/s.cjs': requiring('./word.cjs'),
      'real/word.cjs': cjs('old'),
      's.cjs': 'exports.f = () => 0;',
    };
    const { perform, write, directory } = await bench({ call: './s.cjs#f' }, { files });
    rmSync(join(directory, 's.cjs'));
    symlinkSync('real/s.cjs', join(directory, 's.cjs'));
    const output = async () => (await perform()).output;
    await expect.poll(output).toBe('old');
    write('real/word.cjs', cjs('newer'));
    await expect.poll(output).toBe('newer');
    write('real/s.cjs', 'exports.f = () => "own";');
    await expect.poll(output).toBe('own');
  });

  test('follows an import that is written late, or moved into a folder', async () => {
    const files = { 's.mjs': importing('./between.mjs'), 'between.mjs': "export { word } from './late.cjs';" };
    const { perform, write, directory } = await bench({ call: './s.mjs#f' }, { files });
    const output = async () => (await perform()).output;
    expect((await perform()).failure.message).toMatch(/late\.cjs/);
    write('word.js', cjs('written'));
    write('late.cjs', "exports.word = require('./word').word;");
    expect(await output()).toBe('written');
    write('word/index.js', cjs('moved'));
    rmSync(join(directory, 'word.js'));
    await expect.poll(output).toBe('moved');
    write('word/index.js', cjs('edited again'));
    await expect.poll(output).toBe('edited again');
  });

  test('as a draft goes by the id of the node that it stands for', async () => {
    const { perform } = await calling('({ nodeId, draft }) => [nodeId, draft]');
    const node = { id: 'a:draft', standsFor: 'a' };
    expect((await perform({ node, draft: true })).output).toEqual(['a', true]);
    expect((await perform({ node })).output).toEqual(['a:draft', false]);
  });

  test("gets its piece of a split value, the skill's arguments under the node's, and reports the size", async () => {
    const head = { skills: { s: { call: './s.mjs#f', with: { items: [], most: 2 } } } };
    const source =
      '({ with: { items, most } }) => { if (items.length > most) throw { kind: "CONTEXT_OVERFLOW" }; return items; }';
    const { perform } = await calling(
      source,
      { call: undefined, skill: 's', with: { items: '{{ input }}' }, split: 'items' },
      { head, input: [1, 2, 3, 4, 5] },
    );
    const part = (...cuts) => perform({ node: { role: { type: 'part', of: 'a', cuts } } });
    expect((await perform()).failure).toMatchObject({ kind: 'CONTEXT_OVERFLOW', splitSize: 5, didNothing: true });
    expect((await part(0)).failure.splitSize).toBe(3);
    expect([(await part(0, 0)).output, (await part(0, 1)).output, (await part(1)).output]).toEqual([
      [1, 2],
      [3],
      [4, 5],
    ]);
  });
});

test('a named undo is looked up when it is needed', async () => {
  const undos = new Map();
  const { undo } = await bench({ run: 'true', undo: { named: 'refund' } }, { services: { undos } });
  expect(await undo(5)).toMatchObject({ message: expect.stringMatching(/No undo is registered as "refund"/) });
  const refunded = [];
  undos.set('refund', ({ output }) => refunded.push(output));
  expect([await undo(5), refunded]).toEqual([undefined, [5]]);
});
