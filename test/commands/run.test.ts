import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { BUILT_COMMAND } from '../support/index.ts';
import { FLOW, projectWith, step } from './steps.ts';

const FLAKY = `export const work = ({ attempt }) => { if (attempt === 1) throw new Error('not yet'); return 'the result'; };`;
const HELD = `
export const first = async () => { log('first'); await untilReleased(); return 1; };
export const second = () => (log('second'), 2);`;
const IN_TURN = { first: step('first', { idempotent: false }), second: step('second', { needs: ['first'] }) };

describe('run', () => {
  test('ends with what was repaired and the output', async () => {
    const { code, stdout, stderr } = await projectWith(FLAKY).exec('run', FLOW);
    expect(stdout).toMatch(
      /^flow completed\n.*1 of 1 node done.*\n\nRepairs\n {2}Level 1: .*\n\nOutput\n[\s\S]*the result/,
    );
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  });

  test('says what waits for a person and how to decide it, and exits with 3', async () => {
    const project = projectWith(`export const work = () => { throw new Error('the table is gone'); };`);
    const { code, stdout } = await project.exec('run', FLOW);
    expect(stdout).toMatch(/^flow waits for a person[\s\S]*the table is gone[\s\S]*1\. [\s\S]*reweave serve/);
    expect(code).toBe(3);
  });

  test('notifies although no server is running', async () => {
    const bodies = [];
    const receiver = createServer(async (request, response) => response.end(String(bodies.push(await text(request)))));
    await once(receiver.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void receiver.close());
    const project = projectWith(`export const work = () => { throw new Error('the table is gone'); };`);
    project.settings({ notify: [{ url: `http://127.0.0.1:${receiver.address().port}`, format: 'slack' }] });
    await project.exec('run', FLOW);
    expect(bodies).toEqual([expect.stringContaining('the table is gone')]);
  });

  test('takes its input from the command line or a file', async () => {
    const project = projectWith('export const work = ({ input }) => input;');
    const file = project.write('my input.json', '\uFEFF{"name": "世界"}\r\n');
    for (const option of [
      ['--input', '{"name": "世界"}'],
      ['--input-file', file],
    ]) {
      expect((await project.json('run', FLOW, ...option)).value.output).toEqual({ work: { name: '世界' } });
    }
  });

  test('with a key that has been used, prints that run and does nothing again', async () => {
    const project = projectWith(`export const work = () => log('worked');`);
    const first = await project.json('run', FLOW, '--key', 'order-1');
    expect((await project.json('run', FLOW, '--key', 'order-1')).value).toEqual(first.value);
    expect(project.read('log')).toBe('worked\n');
  });

  test('prints one whole JSON value through a pipe, whatever a step logs or leaves running', async () => {
    const project = projectWith(`export const work = () => {
      console.log('chatter');
      process.stdout.write('more chatter');
      setInterval(() => {}, 1000);
      return 'x'.repeat(3_000_000);
    };`);
    const { code, value, stderr } = await project.json('run', FLOW);
    expect(value.output.work).toHaveLength(3_000_000);
    expect({ code, stderr }).toEqual({ code: 0, stderr: 'chatter\nmore chatter' });
  });

  test('finishes the run although nobody reads its output', async () => {
    const running = projectWith(`export const work = () => (console.log('chatter'), 1);`).start('run', FLOW);
    running.child.stdout.destroy();
    running.child.stderr.destroy();
    expect((await running.ended).code).toBe(0);
  });

  test("keeps a step's text from controlling the terminal", async () => {
    const text = '\u001b]0;title\u0007\u009b2J\u202e';
    const project = projectWith(
      `export const work = () => ${JSON.stringify(text)}; export const broken = () => { throw new Error(work()); };`,
      { work: step('work'), broken: step('broken') },
    );
    const { value, stdout } = await project.json('run', FLOW);
    const shown = await project.exec('show', value.id);
    expect(value.nodes[0].output).toBe(text);
    expect(shown.stdout).toContain('title');
    for (const character of '\u001b\u0007\u009b\u202e') expect(stdout + shown.stdout).not.toContain(character);
  });

  // `script` from util-linux is what gives the command a terminal here.
  test.runIf(process.platform === 'linux')('shows progress and each repair on a terminal', async () => {
    const project = projectWith(
      `export const work = async ({ attempt }) => { if (attempt === 1) throw new Error('not yet'); await untilReleased(); };`,
    );
    const env = { PATH: process.env.PATH, TERM: 'xterm', NODE: process.execPath, REWEAVE: BUILT_COMMAND };
    const running = promisify(execFile)('script', ['-qefc', `"$NODE" "$REWEAVE" run ${FLOW}`, 'screen'], {
      cwd: project.directory,
      env,
    });
    await expect.poll(() => project.read('screen')).toMatch(/Level 1: [\s\S]*0 of 1 node · work/);
    project.write('release', '');
    expect((await running).stdout).toContain('flow completed');
  });
});

describe('an interrupted run', () => {
  async function held() {
    const project = projectWith(HELD, IN_TURN);
    const running = project.start('run', FLOW, '--json');
    await expect.poll(() => project.read('log')).toBe('first\n');
    return { project, running };
  }

  test('drains on Ctrl-C, says how to go on, and goes on under `recover`', async () => {
    const { project, running } = await held();
    running.child.kill('SIGINT');
    await expect.poll(() => running.stderr).toContain('Stopping');
    project.write('release', '');
    const { code, stdout, stderr } = await running.ended;
    expect(code).toBe(130);
    expect(stderr).toContain('reweave recover');
    expect(JSON.parse(stdout).nodes.map((node) => node.status)).toEqual(['COMPLETED', 'PENDING']);

    const recovered = await project.json('recover');
    expect(recovered).toMatchObject({ code: 0, value: { runs: [{ status: 'COMPLETED' }] } });
    expect(project.read('log')).toBe('first\nsecond\n');
    expect((await project.exec('recover')).stdout).toBe('No run needs to be recovered.\n');
  });

  test('stops at once on a second Ctrl-C, and `recover` exits with 3 for the run that this leaves to a person', async () => {
    const { project, running } = await held();
    await expect.poll(() => !running.child.kill('SIGINT'), { interval: 700 }).toBe(true);
    expect((await running.ended).code).toBe(130);
    const { code, stdout } = await project.exec('recover');
    expect(stdout).toMatch(/^flow waits for a person[\s\S]*process died/);
    expect(code).toBe(3);
  });
});

describe('show', () => {
  test('prints the run that `run` printed, with its nodes', async () => {
    const project = projectWith(FLAKY);
    const { value } = await project.json('run', FLOW);
    expect((await project.json('show', value.id)).value).toEqual(value);
    expect((await project.exec('show', value.id)).stdout).toMatch(/work {2}completed {2}2 attempts .*not yet/);
  });
});
