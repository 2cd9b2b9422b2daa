import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { HANDOVER } from './index.ts';
import { bench, outcomeOf } from './testing/bench.ts';

const pidIn = async (file) => {
  await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/^\d+\n/);
  return readFileSync(file, 'utf8').trim();
};
const isRunning = (pid) =>
  /^[^Z]/.test(execFileSync('sh', ['-c', `ps -o stat= -p ${pid} || true`], { encoding: 'utf8' }).trim());

describe('run', () => {
  test.each([
    ['text\n\n', undefined, 'text\n'],
    ['text\r\n', undefined, 'text'],
    ['\uFEFF{"a":[1]}\n', undefined, { a: [1] }],
    ['{"id":12345678901234567890}', undefined, { id: '12345678901234567890' }],
    ['[INFO] up', undefined, '[INFO] up'],
    ['42\n', undefined, '42'],
    ['42\n', { type: 'integer' }, 42],
    ['42\n', { type: ['string', 'null'] }, '42'],
    ['true', { enum: [true] }, true],
    ['[1]', { type: 'string' }, '[1]'],
  ])('reads %j under %j as %j', async (printed, schema, output) => {
    expect(await outcomeOf({ run: ['printf', '%s', printed], schema })).toEqual({ type: 'output', output });
  });

  test('gets its context on stdin, in the folder of the workflow', async () => {
    const node = { needs: 'other', run: ['cat', '-'], with: { n: '{{ needs.other | plus: 1 }}' } };
    const { perform } = await bench(node, { input: { a: 1 } });
    expect((await perform({ needs: { other: 1 }, attempt: 2, feedback: 'no' })).output).toEqual({
      ...{ runId: 'run1', nodeId: 'a', input: { a: 1 }, needs: { other: 1 }, with: { n: 2 }, attempt: 2 },
      ...{ idempotencyKey: expect.stringMatching(/^[0-9a-f]{32}$/), draft: false, feedback: 'no' },
    });
    expect((await outcomeOf({ run: ['cat', 'beside'] }, { files: { beside: 'here' } })).output).toBe('here');
  });

  test('need not read a large context', async () => {
    expect((await outcomeOf({ run: ['true'] }, { input: 'x'.repeat(1e6) })).output).toBe('');
  });

  test('takes values as text, and inherits no key', async () => {
    const input = '$(echo no); `echo no` {{ secrets.TOKEN }}';
    const env = { OPENAI_API_KEY: 'key-123456', SIGN: 'key-654321', PLAIN: 'plain' };
    const node = { run: 'printf %s "$GIVEN|$PLAIN|$OPENAI_API_KEY|$SIGN"', env: { GIVEN: '{{ input }}' } };
    expect((await outcomeOf(node, { input, env, config: { signingKeyEnv: 'SIGN' } })).output).toBe(`${input}|plain||`);
  });

  const saying = (failure, code = 1) => `echo noise; echo '${JSON.stringify({ failure })}'; exit ${code}`;
  test.each([
    ['echo why >&2; exit 3', { kind: 'ACTION_FAILED', message: 'Exit code 3: why' }],
    ['kill -9 $$', { kind: 'ACTION_FAILED', message: 'Killed by SIGKILL.' }],
    ['exit 75', { kind: 'OVERLOADED', message: 'Exit code 75.', didNothing: true }],
    [
      saying({ message: 'm', blame: 'b', topic: 't', kind: 'nonsense' }),
      { kind: 'ACTION_FAILED', message: 'm', blame: 'b', topic: 't' },
    ],
    [saying({ message: 'm', blockedOn: 7 }), { kind: 'BLOCKED', message: 'm', blockedOn: '7', didNothing: true }],
    [saying({ message: 'm', kind: 'context_overflow' }), { kind: 'CONTEXT_OVERFLOW', message: 'm', didNothing: true }],
    [saying({ message: 'm', kind: 'TIMEOUT', didNothing: true }), { kind: 'TIMEOUT', message: 'm' }],
    [
      ['./no-such-program'],
      { kind: 'ACTION_FAILED', message: expect.stringMatching(/no such program/), didNothing: true, retryable: false },
    ],
    [
      ['echo', 'a\0b'],
      { kind: 'ACTION_FAILED', message: expect.stringMatching(/NUL/), didNothing: true, retryable: false },
    ],
    [
      ['echo', '{{ input.gone }}'],
      { kind: 'INVALID_REQUEST', message: expect.stringMatching(/no input.gone/), unbuildable: true, didNothing: true },
    ],
    [['yes'], { kind: 'ACTION_FAILED', message: expect.stringMatching(/limit of 8 MiB/), retryable: false }],
  ])('%j fails', async (run, failure) => {
    expect(await outcomeOf({ run })).toStrictEqual({ type: 'failure', failure });
  });
});

describe('the children of run', () => {
  const LINGER = 'sleep 60 & echo $! > pid';

  test('end when it does', async () => {
    const { perform, at, groups } = await bench({ run: LINGER });
    expect((await perform()).type).toBe('output');
    const pid = await pidIn(at('pid'));
    await expect.poll(() => isRunning(pid)).toBe(false);
    expect(groups.size).toBe(0);
  });

  test.each([
    [
      'cancelled',
      { type: 'failure', failure: { kind: 'OUTCOME_UNKNOWN', message: expect.stringMatching(/interrupted/) } },
    ],
    [HANDOVER, { type: 'handedOver' }],
  ])('end when it is %s, even if they ignore the request', async (reason, outcome) => {
    const { perform, at, abort, groups } = await bench({ run: `trap '' TERM; ${LINGER}; wait` });
    const performing = perform();
    const pid = await pidIn(at('pid'));
    expect([groups.size, isRunning(pid)]).toEqual([1, true]);
    abort(reason);
    expect(await performing).toEqual(outcome);
    await expect.poll(() => isRunning(pid)).toBe(false);
  });

  test('end at its deadline, with an unknown outcome', async () => {
    expect((await outcomeOf({ run: 'sleep 600', timeout: '50ms' })).failure).toEqual({
      kind: 'OUTCOME_UNKNOWN',
      message: 'The step passed its timeout of 0.05 s, and may have done any part of its work.',
    });
    expect((await outcomeOf({ run: 'sleep 0.05', timeout: '90d' })).type).toBe('output');
  });

  test('never start once it is aborted', async () => {
    const { perform, abort, at } = await bench({ run: 'touch made' });
    abort();
    expect((await perform()).failure.didNothing).toBe(true);
    expect(existsSync(at('made'))).toBe(false);
  });

  test('end when Reweave is killed', async () => {
    const { write, at, directory } = await bench({ run: 'true' });
    const launch = { command: `${LINGER}; wait`, directory, stdin: '', mostBytes: 10 };
    const script = `import { runProcess } from '${new URL('./process/run-process.ts', import.meta.url)}';
      await runProcess(${JSON.stringify(launch)}, { track: () => (console.log('up'), () => {}) }, new AbortController().signal);`;
    const owner = spawn(process.execPath, ['--import', 'tsx', write('owner.mjs', script)]);
    onTestFinished(() => void owner.kill('SIGKILL'));
    await once(owner.stdout, 'data');
    const pid = await pidIn(at('pid'));
    expect(isRunning(pid)).toBe(true);
    owner.kill('SIGKILL');
    await expect.poll(() => isRunning(pid)).toBe(false);
  });
});
