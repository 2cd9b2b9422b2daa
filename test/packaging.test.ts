import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Project, ROOT } from './support/index.ts';

const TYPED_USE = `
import { CircuitBreaker, createRuntime, type Run } from 'reweave';

const runtime = await createRuntime();
const run: Run = await runtime.runs.wait(await runtime.runs.start('hello'));
await runtime.close();
// @ts-expect-error A status is one of a fixed set, so the types are not just \`any\`.
if (run.status === 'DONE') throw new Error();
console.log(run.status, new CircuitBreaker({ threshold: 2 }).isAvailable());
`;

describe('the tarball, installed into an empty folder', () => {
  const project = new Project();
  const installed = project.path('node_modules/reweave');
  const exec = (program, args, cwd = project.directory) => promisify(execFile)(program, args, { cwd });
  const changeTimes = () =>
    readdirSync(installed, { recursive: true }).map((name) => [name, statSync(join(installed, name)).ctimeMs]);
  let asInstalled: unknown;

  beforeAll(async () => {
    // `npm test` has just built it, and other tests are running from that build.
    await exec('npm', ['pack', '--ignore-scripts', '--pack-destination', project.directory], ROOT);
    const [filename] = readdirSync(project.directory);
    project.write('package.json', { private: true, type: 'module' });
    await exec('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', `./${filename}`]);
    project.command = project.path('node_modules/.bin/reweave');
    asInstalled = changeTimes();
  }, 300_000);
  afterAll(() => project.close());

  test('brings neither Temporal nor the tools that built it', () => {
    const unwanted = ['@temporalio', 'next', 'prisma', 'turbo', 'typescript'];
    expect(readdirSync(project.path('node_modules')).filter((name) => unwanted.includes(name))).toEqual([]);
  });

  test("says how to install Temporal's packages when the settings need them", async () => {
    const config = { database: 'postgresql://127.0.0.1:1/unused', temporal: { address: '127.0.0.1:1' } };
    const { code, stderr } = await project.exec('worker', '--config', project.write('cluster.yaml', config));
    expect([code, stderr]).toEqual([2, expect.stringContaining('npm install @temporalio/client')]);
  });

  test('writes a project and runs it through npx', async () => {
    await exec('npx', ['--no', 'reweave', 'init']);
    const { stdout } = await exec('npx', ['--no', 'reweave', 'run', 'workflows/hello.yaml']);
    expect(stdout).toContain('Hello, world');
  });

  test('serves the API, and the console with its scripts', async () => {
    const served = await project.serve();
    expect((await served.ask('{ workflows { name } }')).workflows).toEqual([{ name: 'hello' }]);
    const [, script] = /src="(\/_next\/[^"]+)"/.exec(await (await fetch(served.url)).text());
    expect((await fetch(new URL(script, served.url))).headers.get('content-type')).toContain('javascript');
    await served.stop();
  });

  test('runs the demo, and writes nothing into its own folder', async () => {
    const demo = await project.demo();
    const completed = async () =>
      (await demo.ask('{ runs(filter: { status: [COMPLETED] }) { nodes { workflow } } }')).runs.nodes.map(
        ({ workflow }) => workflow,
      );
    await expect
      .poll(completed, { interval: 500 })
      .toEqual(expect.arrayContaining(['package', 'triage', 'confident-review']));
    // Its MCP server is not among the package's dependencies.
    const research = await demo.reach(await demo.startRun('research', { question: 'Why?' }), 'PAUSED');
    expect(research.escalations[0].summary).toContain('server-filesystem is not installed');
    await demo.stop();
    expect(changeTimes()).toEqual(asInstalled);
  });

  test('imports with its types, which stand on their own', async () => {
    project.write('use.ts', TYPED_USE);
    project.write('definitions.ts', readFileSync(join(ROOT, 'test/library/typed-definitions.ts')));
    const types = [
      '--skipLibCheck',
      '--lib',
      'es2023',
      '--types',
      'node',
      '--typeRoots',
      join(ROOT, 'node_modules/@types'),
    ];
    await exec(process.execPath, [
      join(ROOT, 'node_modules/typescript/bin/tsc'),
      '--strict',
      '--module',
      'nodenext',
      ...types,
      'use.ts',
      'definitions.ts',
    ]);
    expect((await exec(process.execPath, ['use.js'])).stdout).toBe('COMPLETED true\n');
    const imported = readFileSync(join(installed, 'dist/library.d.ts'), 'utf8').matchAll(
      /(?:from |import\(?) ?"(.*?)"/g,
    );
    expect([...imported].map(([, name]) => name)).toEqual(['zod']);
  });

  test('exports the JSON Schemas, and no internal module', async () => {
    const load = (name) => exec(process.execPath, ['-p', `typeof require('reweave/${name}')`]);
    for (const name of readdirSync(join(ROOT, 'schemas')))
      expect((await load(`schemas/${name}`)).stdout).toBe('object\n');
    await expect(load('dist/reweave.js')).rejects.toThrow('ERR_PACKAGE_PATH_NOT_EXPORTED');
  });
});
