import { readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { saveAll } from '../../apps/cli/src/commands/download.ts';
import { backup, Files, restoreBackup, verifyRun, withStore } from '../../packages/runtime/src/index.ts';
import { sweepFiles } from '../../packages/runtime/src/store/maintenance/files.ts';
import { pruneRuns } from '../../packages/runtime/src/store/maintenance/retention.ts';
import { scratchProject } from '../support/index.ts';
import { hashOf, IMAGE, open, PNG } from './support.ts';

const FILESYSTEM = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-filesystem/dist/index.js');
const COPY = { name: 'copy', nodes: { copy: { run: ['cat', '{{ input.scan | path }}'], idempotent: true } } };
const SCAN = { files: { scan: { content: PNG, name: 'scan.png' } } };
const LATER = () => Date.now() + 1000;

test('a file goes into a run, through another workflow and out again, and no other run can name it', async () => {
  const { run, runtime } = await open({ 'workflows/copy.json': COPY });
  const { id, input, output } = await run(
    { nodes: { inner: { workflow: 'copy', with: { scan: '{{ input.scan }}' } } } },
    SCAN,
  );
  expect([input, output]).toEqual([{ scan: { ...IMAGE, name: 'scan.png' } }, { inner: { copy: IMAGE } }]);
  expect(await runtime.runs.readFile(id, IMAGE)).toEqual(PNG);

  const other = await run('copy', { input });
  expect(other.error).toMatch(/does not hold the file/);
  await expect(runtime.runs.readFile(other.id, IMAGE)).rejects.toMatchObject({ code: 'FORBIDDEN' });
});

test('a start is refused for a file that is too large, of the wrong type or under a name that is taken', async () => {
  const { runtime } = await open({}, { limits: { fileBytes: '1KiB' } });
  const start = (options, input = {}) => runtime.runs.start({ ...COPY, input }, options);
  function* endless() {
    for (;;) yield PNG;
  }
  await expect(start({ files: { scan: { content: endless() } } })).rejects.toThrow(/limits.fileBytes/);
  await expect(start({ files: { scan: { content: 'text' } } })).rejects.toThrow(/has to be bytes/);
  await expect(start({ ...SCAN, input: { scan: 1 } })).rejects.toThrow(/has "scan" already/);
  const onlyPdf = { properties: { scan: { properties: { type: { const: 'application/pdf' } } } } };
  await expect(start(SCAN, onlyPdf)).rejects.toThrow(/does not fit the schema/);
  const once = { ...SCAN, idempotencyKey: 'once' };
  expect(await start(once)).toBe(await start(once));
});

test('a replay holds the files of its input and of the outputs that it keeps', async () => {
  const { run, runtime, write, at } = await open({ 'logo.bin': 'logo' });
  const both = { needs: 'logo', run: ['cat', 'ready', '{{ input.scan | path }}', '{{ needs.logo | path }}'] };
  const paused = await run({ name: 'join', repair: 'off', nodes: { logo: { file: 'logo.bin' }, both } }, SCAN);
  await runtime.escalations.resolve(paused.escalations[0].id, { action: 'ABORT', by: 'ana' });
  await runtime.runs.wait(paused.id);
  write('ready', '');
  rmSync(at('logo.bin'));
  const [letter] = await runtime.deadLetters.listUnrecoveredEntries();
  expect(await runtime.deadLetters.replay({ ids: [letter.id] })).toMatchObject({ succeeded: 1 });
});

test('an MCP server that runs here reads a path, and may answer with a file that is larger than a value', async () => {
  const content = Buffer.concat([PNG, Buffer.alloc(100_000)]);
  const mcp = { disk: { run: [process.execPath, FILESYSTEM, tmpdir()] } };
  const { run } = await open({}, { mcp, limits: { valueBytes: '8KiB' } });
  const nodes = { read: { mcp: 'disk/read_media_file', with: { path: '{{ input.scan | path }}' } } };
  const { output } = await run({ nodes }, { files: { scan: { content } } });
  expect(output.read).toEqual({ $file: hashOf(content), type: 'image/png', bytes: content.length });
});

test('a backup has the files, verify finds an edit, and retention removes content with its last run', async () => {
  const { run, settings, at } = await open();
  const [first, second] = [await run(COPY, SCAN), await run(COPY, SCAN)];
  const own = await settings();
  await withStore(own, 'default', (store) => backup(store, at('saved')));
  const restored = { ...own, dataDirectory: at('restored') };
  expect(await restoreBackup(restored, 'default', at('saved'))).toMatchObject({ runs: 2, damaged: [] });

  await withStore(restored, 'default', async (store) => {
    const { database } = store;
    const files = new Files(database, own.limits);
    const sweep = async (before) => {
      await pruneRuns(store, before);
      await sweepFiles(database, LATER());
      return (await database.query('SELECT "hash" FROM "FileChunk"')).length;
    };
    await files.put('upload:ana', Buffer.from('never used'), { type: 'text/plain' });
    await database.query(
      'UPDATE "Run" SET "startedAt" = 1, "finishedAt" = 2, "updatedAt" = 2 WHERE "id" = $1',
      first.id,
    );
    expect(await sweep(3)).toBe(1);
    expect(await files.find(first.id, IMAGE)).toBeUndefined();
    expect(await files.read(second.id, IMAGE)).toEqual(PNG);

    await database.query('UPDATE "FileChunk" SET "data" = $1', Buffer.alloc(PNG.length));
    expect(await verifyRun(store, second.id)).toMatchObject({
      intact: false,
      problem: expect.stringMatching(/edited/),
    });
    await expect(files.read(second.id, IMAGE)).rejects.toThrow(/has been edited/);
    expect(await sweep(LATER())).toBe(0);
  });
});

test('`run --file` puts files in the input, and `download` saves them without replacing any', async () => {
  const project = scratchProject({ 'copy.yaml': COPY, 'a=b.png': PNG, 'notes.txt': 'Hello.', 'out/a=b.png': 'mine' });
  const more = ['--file', 'more=notes.txt', '--file', 'more=a=b.png'];
  const { id, input } = (await project.json('run', 'copy.yaml', '--file', 'scan=./a=b.png', ...more)).value;
  expect(input).toMatchObject({ scan: { ...IMAGE, name: 'a=b.png' }, more: [{ type: 'text/plain', bytes: 6 }, IMAGE] });

  expect(await project.exec('download', id, '--to', 'out')).toMatchObject({ stdout: 'Wrote out/a=b-2.png\n' });
  expect([readFileSync(project.path('out/a=b-2.png')), project.read('out/a=b.png')]).toEqual([PNG, 'mine']);
  const missing = await project.exec('run', 'copy.yaml', '--file', 'scan=none.png');
  expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining('no such file') });
});

test('`download` tries each numbered name once, however many files share a name', async () => {
  const project = scratchProject({ 'out/a-2.txt': 'kept' });
  const files = ['1', '2', '3'].map(($file) => ({ $file, name: 'a.txt', type: 'text/plain', size: 1 }));
  const saved = await saveAll(files, project.path('out'), ({ $file }) => {
    // A search that began again would find this name free.
    rmSync(project.path('out/a.txt'), { force: true });
    return Readable.from([$file]);
  });
  expect(saved.map(({ path }) => path)).toEqual(['a', 'a-3', 'a-4'].map((name) => project.path(`out/${name}.txt`)));
});
