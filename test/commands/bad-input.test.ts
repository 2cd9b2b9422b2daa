import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { BUILT_COMMAND, scratchProject } from '../support/index.ts';
import { expectRefusal, FLOW, projectWith } from './steps.ts';

const WORK = `export const work = () => log('worked');`;
const llm = (model) => ({ nodes: { ask: { llm: { models: [model], prompt: 'Hello' } } } });

describe('bad usage', () => {
  test.each([
    [[], /Usage: reweave/],
    [['rnu'], /unknown command 'rnu'[\s\S]*run/],
    [['run'], /missing required argument 'file'/],
    [['run', FLOW, '--inptu', '{}'], /unknown option '--inptu'[\s\S]*--input/],
    [['run', FLOW, '--input', '{}', '--input-file', 'x.json'], /cannot be used with/],
    [['run', FLOW, '--input', '{name: 1}'], /not JSON/],
    [['run', FLOW, '--input-file', 'absent.json'], /absent\.json/],
    [['run', FLOW, '--config', 'absent.yaml'], /absent\.yaml/],
    [['run', FLOW, '--tenant', '../other'], /tenant/],
    [['run', 'absent.yaml'], /absent\.yaml/],
    [['serve', '--port', 'eighty'], /A port is a number/],
    [['token', 'create', '--name', 'ci', '--role', 'root'], /viewer, operator, admin, worker/],
    [['recall', 'flow', 'work', '--until', '2026-02-31'], /Give a time such as/],
    [['show', 'some-run'], /no data for the tenant "default"/],
    [['verify', '--tenant', 'acme'], /no data for the tenant "acme"/],
  ])('%j gets one message and writes nothing', async (args, message) => {
    const project = projectWith(WORK);
    expectRefusal(await project.exec(...args), message);
    expect(existsSync(project.path('.reweave'))).toBe(false);
  });

  test.each([['rnu'], ['run', 'absent.yaml']])('with --json, %s is an error as JSON', async (...args) => {
    const { code, value } = await scratchProject().json(...args);
    expect(value).toEqual({
      error: { code: expect.stringMatching(/^[A-Z_]+$/), message: expect.stringContaining(args.at(-1)) },
    });
    expect(code).toBe(2);
  });

  test('--help and --version are no errors', async () => {
    const project = scratchProject();
    expect(await project.exec('run', '--help')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/--key[\s\S]*--tenant/),
    });
    expect(await project.exec('--version')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/),
    });
  });
});

describe('a bad project', () => {
  test.each([
    ['a broken file', { [FLOW]: 'nodes:\n  work: { run: [ls }\n' }, [/flow\.yaml:2/]],
    ['broken settings', { [FLOW]: llm('openai/gpt-5'), 'reweave.yaml': 'lease: soon' }, [/reweave\.yaml:1/, /lease/]],
    ['an unknown model', { [FLOW]: llm('anthropic/claud-sonet') }, [/claud-sonet/]],
    ['an unknown provider', { [FLOW]: llm('opnai/gpt-5') }, [/opnai/, /openai/]],
    ['a retired model', { [FLOW]: llm('openai/gpt-5') }, [/retired/, /openai\/gpt-6/]],
    ['a missing key', { [FLOW]: llm('openai/gpt-6.1-sol') }, [/OPENAI_API_KEY/, /\.env/]],
  ])('%s starts no run', async (_, files, mentions) => {
    const project = scratchProject(files);
    expectRefusal(await project.exec('run', FLOW), ...mentions);
    expect(existsSync(project.path('.reweave'))).toBe(false);
  });

  test('an unknown run is named', async () => {
    const project = projectWith(WORK);
    await project.exec('run', FLOW);
    for (const command of ['show', 'verify']) expectRefusal(await project.exec(command, 'nope'), /no run "?nope/);
  });
});

describe('a bad machine', () => {
  test.each([[['serve']], [['demo', '--no-open']]])('%j on a port in use names the port', async (command) => {
    const holder = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void holder.close());
    await once(holder, 'listening');
    const port = String(holder.address().port);
    const project = scratchProject();
    expectRefusal(await project.exec(...command, '--port', port), new RegExp(port), /--port/);
    expect(existsSync(project.path('.reweave'))).toBe(false);
  });

  test('a data directory that is a file', async () => {
    const project = projectWith(WORK);
    expectRefusal(await project.exec('run', FLOW, '--data', project.write('data', 'text')), /data/);
    expect(project.read('log')).toBe('');
  });

  test.runIf(process.platform === 'linux')('a read-only directory', () => {
    const project = projectWith(WORK);
    mkdirSync(project.path('locked'));
    chmodSync(project.path('locked'), 0o555);
    // Root may write anywhere, unless the command gives that right up.
    const [program, ...asUser] = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : ['env'];
    for (const args of [
      ['run', FLOW, '--data', 'locked'],
      ['init', 'locked'],
    ]) {
      const options = { cwd: project.directory, env: { PATH: process.env.PATH }, encoding: 'utf8' };
      const { status, stdout, stderr } = spawnSync(
        program,
        [...asUser, process.execPath, BUILT_COMMAND, ...args],
        options,
      );
      expectRefusal({ code: status, stdout, stderr }, /locked/, /read-only|permissions/);
    }
    expect(project.read('log')).toBe('');
  });

  // A limit on the size of files makes writes fail as they do on a full disk.
  test.skipIf(process.platform === 'win32')(
    'a full disk loses nothing, and the project works once there is room',
    async () => {
      const project = projectWith(WORK);
      const { value: earlier } = await project.json('run', FLOW);
      for (const args of [
        ['run', FLOW],
        ['init', 'new'],
      ]) {
        const options = { cwd: project.directory, env: { PATH: process.env.PATH }, encoding: 'utf8' };
        const limited = ['-c', 'ulimit -f 0 && exec "$@"', 'sh', process.execPath, BUILT_COMMAND, ...args];
        const { status, stdout, stderr } = spawnSync('sh', limited, options);
        expectRefusal({ code: status, stdout, stderr }, /cannot be written|disk/);
      }
      expect(project.read('log')).toBe('worked\n');
      expect(existsSync(project.path('new/reweave.yaml'))).toBe(false);
      expect((await project.json('show', earlier.id)).value).toEqual(earlier);
      expect((await project.exec('run', FLOW)).code).toBe(0);
    },
  );
});
