import { createHash } from 'node:crypto';
import { existsSync, linkSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { project } from '../files/testing/project.ts';
import { bench, listen, outcomeOf, SECRET } from './testing/bench.ts';

const BYTES = Buffer.from([0x89, 0xff, 0x00, 0x01]);
const HASH = createHash('sha256').update(BYTES).digest('hex');
const SMALL = { limits: { valueBytes: '1KiB', fileBytes: '4KiB' } };
const serving = (body, headers = {}) => listen((response) => response.writeHead(200, headers).end(body));

describe('what is not text', () => {
  test.each([
    [{ 'content-type': 'image/png' }, '/a/scan%201.png', { type: 'image/png', name: 'scan 1.png' }],
    [{ 'content-type': 'text/plain; charset=made-up' }, '/', { type: 'text/plain; charset=made-up' }],
    [{ 'content-disposition': 'attachment; filename="../x.zip"' }, '/', { type: 'application/zip', name: 'x.zip' }],
  ])('is a file in a response with %j', async (headers, at, label) => {
    const { url } = await serving(BYTES, headers);
    const { perform, stored } = await bench({ http: { url: url + at } });
    const { output } = await perform();
    expect(output).toEqual({ $file: HASH, bytes: 4, ...label });
    expect(await stored.read('run1', output)).toEqual(BYTES);
  });

  test('includes a PDF whose bytes happen to be text, unless the schema asks for text', async () => {
    const run = ['printf', '%%PDF-1.4 plain'];
    expect((await outcomeOf({ run })).output).toMatchObject({ type: 'application/pdf', bytes: 14 });
    expect((await outcomeOf({ run, schema: { type: 'string' } })).output).toBe('%PDF-1.4 plain');
  });

  test('is no answer where JSON was declared', async () => {
    const { url } = await serving(BYTES, { 'content-type': 'application/json' });
    expect((await outcomeOf({ http: { url } })).failure.message).toMatch(/cannot be read as text/);
  });

  test("is a file at any depth of a function's result", async () => {
    const code = `export default () => ({ pages: [Buffer.from([0x89, 0xff, 0, 1])], csv: new File(['a,b'], 'rows.csv'), n: 1 });`;
    expect((await outcomeOf({ call: './a.mjs' }, { files: { 'a.mjs': code } })).output).toEqual({
      pages: [{ $file: HASH, type: 'application/octet-stream', bytes: 4 }],
      csv: { $file: expect.any(String), type: 'text/csv', bytes: 3, name: 'rows.csv' },
      n: 1,
    });
  });

  test('has the limit of a file, and an endless source is cut off', async () => {
    const fitting = await outcomeOf({ run: ['head', '-c', '4096', '/dev/zero'] }, { config: SMALL });
    expect(fitting.output.bytes).toBe(4096);
    const { url } = await listen((response) =>
      response.writeHead(200, { 'content-type': 'image/png', 'content-length': 2 ** 30 }).write(BYTES),
    );
    for (const node of [{ run: ['cat', '/dev/zero'] }, { http: { url } }, { file: 'big' }]) {
      const { failure } = await outcomeOf(node, { config: SMALL, files: { big: Buffer.alloc(4097) } });
      expect(failure).toMatchObject({ message: expect.stringContaining('limits.fileBytes'), retryable: false });
    }
  });

  test('is not stored if it holds a secret', async () => {
    const { failure } = await outcomeOf({ run: `printf '\\377%s' "$KEY"`, env: { KEY: '{{ secrets.TOKEN }}' } });
    expect(failure.message).toMatch(/holds the value of TOKEN/);
    expect(failure.message).not.toContain(SECRET);
  });
});

describe('the action file', () => {
  const files = { 'docs/a.csv': 'a,b', '.env': 'A=1', '.git/config': 'x', '.reweave/default/notes': 'x' };
  const reader = async () => {
    const made = await bench({ file: '{{ input.path }}' }, { files });
    const read = (written) => {
      made.assignment.input = { path: written };
      return made.perform();
    };
    return { ...made, read };
  };

  test('reads a file of the project, also through a link', async () => {
    const { read, at } = await reader();
    symlinkSync(at('docs'), at('shortcut'));
    for (const written of ['docs/a.csv', 'shortcut/a.csv', at('docs/a.csv')])
      expect((await read(written)).output).toMatchObject({ type: 'text/csv', bytes: 3, name: 'a.csv' });
  });

  test('refuses what lies outside it or is private, under any name', async () => {
    const { read, at, directory } = await reader();
    const elsewhere = project({ 'a.txt': 'x', 'b.txt': 'x' });
    symlinkSync(elsewhere.at('a.txt'), at('out.txt'));
    symlinkSync(at('.env'), at('notes.txt'));
    linkSync(elsewhere.at('b.txt'), at('twin.txt'));
    const refusals = [
      [elsewhere.at('a.txt'), /outside the project/],
      [path.relative(directory, elsewhere.at('none')), /outside the project/],
      ['out.txt', /outside the project/],
      ['twin.txt', /hard link/],
      ['docs/../.env', /an \.env file/],
      ['notes.txt', /an \.env file/],
      ['reweave.yaml', /the settings/],
      ['.git/config', /\.git/],
      ['.reweave/default/notes', /data/],
      ['docs', /a folder/],
      ['none', /no such file/],
    ];
    for (const [written, cause] of refusals) expect((await read(written)).failure?.message, written).toMatch(cause);
  });
});

describe('a file that a step is given', () => {
  const code = `import { readFileSync } from 'node:fs';
    export const byPath = (context) => readFileSync(context.with.at, 'hex');
    export const byValue = async ({ input, readFile }) => (await readFile(input.doc)).toString('hex');`;
  const given = async (node, holder = 'run1') => {
    const made = await bench(node, { files: { 'a.mjs': code } });
    const doc = await made.stored.put(holder, BYTES, { type: 'image/png', name: '-a b;$(c).png' });
    made.assignment.input = { doc: { ...doc, type: 'text/html' } };
    return made.perform();
  };
  const READERS = [
    { run: 'od -An -tx1 "$AT" | tr -d " "', env: { AT: '{{ input.doc | path }}' } },
    { call: './a.mjs#byPath', with: { at: '{{ input.doc | path }}' } },
    { call: './a.mjs#byValue' },
  ];

  test.each(READERS)('is read by %j, but only if the run holds it', async (node) => {
    expect((await given(node)).output).toBe('89ff0001');
    expect((await given(node, 'run2')).failure.message).toMatch(/does not hold the file/);
  });

  test('has a path with a harmless name, which ends with the step', async () => {
    const { output } = await given({ run: ['ls', '{{ input.doc | path }}'] });
    expect([path.basename(output), existsSync(output)]).toEqual(['_a_b___c_.png', false]);
  });

  test('is sent as a body with its true type and length, but only if the run holds it', async () => {
    const { url, requests } = await serving('ok');
    const node = { http: { url, body: '{{ input.doc }}' } };
    expect((await given(node, 'run2')).failure).toMatchObject({ didNothing: true, retryable: false });
    await given(node);
    expect(requests).toMatchObject([{ headers: { 'content-type': 'image/png', 'content-length': '4' } }]);
  });

  test('has no path for a worker, and neither has what is no file', async () => {
    const forWorker = await given({ worker: 'far', with: { at: '{{ input.doc | path }}' } });
    expect(forWorker.failure.message).toMatch(/cannot be given a path/);
    expect((await given({ run: ['ls', '{{ input.doc.name | path }}'] })).failure.message).toMatch(/path takes a file/);
  });
});
