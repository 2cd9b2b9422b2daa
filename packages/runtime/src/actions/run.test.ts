import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { likeliestCause } from './excerpt.ts';
import { HANDOVER } from './index.ts';
import { bench, outcomeOf } from './testing/bench.ts';
import { holdClock } from './testing/held-time.ts';

const pidIn = async (file) => {
  await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/^\d+\n/);
  return readFileSync(file, 'utf8').trim();
};
const isRunning = (pid) =>
  /^[^Z]/.test(execFileSync('sh', ['-c', `ps -o stat= -p ${pid} || true`], { encoding: 'utf8' }).trim());

describe('run', () => {
  test.each(['echo late | tee >(sleep 0.2; cat > copy) > /dev/null', 'echo late > >(sleep 0.2; cat > copy) & wait'])(
    'waits for what a script writes to: %s',
    async (run) => {
      const { perform, at } = await bench({ run });
      expect([(await perform()).type, readFileSync(at('copy'), 'utf8')]).toEqual(['output', 'late\n']);
    },
  );

  test('does not wait for that beyond its timeout, or behind a job that is left in the background', async () => {
    expect((await outcomeOf({ run: 'echo x > >(sleep 600)', timeout: '200ms' })).failure.message).toMatch(/timeout/);
    expect((await outcomeOf({ run: 'exec 2> >(cat); sleep 600 & echo up' })).output).toBe('up');
  });

  test.each([
    ['text\n\n', undefined, 'text\n'],
    ['text\r\n', undefined, 'text'],
    ['\uFEFF{"a":[1]}\n', undefined, { a: [1] }],
    ['{"id":12345678901234567890}', undefined, { id: 12345678901234567890n }],
    ['[INFO] up', undefined, '[INFO] up'],
    ['42\n', undefined, '42'],
    ['42\n', { type: 'integer' }, 42],
    ['42\n', { type: ['string', 'null'] }, '42'],
    ['true', { enum: [true] }, true],
    ['[1]', { type: 'string' }, '[1]'],
  ])('reads %j under %j', async (printed, schema, output) => {
    const outcome = await outcomeOf({ run: ['printf', '%s', printed], schema });
    expect([outcome.output, outcome.rejection]).toEqual([output, undefined]);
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

  test("inherits no webhook's secret, of its own workflow or of another", async () => {
    const hook = (secretEnv) => ({ triggers: [{ webhook: 'token', secretEnv }] });
    const env = { OWN: 'hook-123456', OTHER: 'hook-654321' };
    const options = { env, head: hook('OWN'), files: { 'workflows/other.yaml': hook('OTHER') } };
    expect((await outcomeOf({ run: 'printf %s "$OWN|$OTHER"' }, options)).output).toBe('|');
  });

  test.each([
    'triggers:\n  - webhook: token\n    secretEnv: HOOK\nnodes: [',
    '{ "trigers": [{ "webhook": "token", "secretEnv": "HOOK" }] }',
  ])("inherits no webhook's secret from the broken file %j", async (text) => {
    const options = { env: { HOOK: 'hook-123456' }, files: { 'workflows/other.yaml': text } };
    expect((await outcomeOf({ run: 'printf %s "$HOOK|"' }, options)).output).toBe('|');
  });

  const saying = (failure, code = 1) => `echo noise; echo '${JSON.stringify({ failure })}'; exit ${code}`;
  test.each([
    ['echo why >&2; exit 3', { kind: 'ACTION_FAILED', message: 'Exit code 3: why', exitCode: 3 }],
    ['kill -9 $$', { kind: 'ACTION_FAILED', message: 'Killed by SIGKILL.' }],
    ['exit 75', { kind: 'OVERLOADED', message: 'Exit code 75.', exitCode: 75, didNothing: true }],
    [
      saying({ message: 'm', blame: 'b', topic: 't', kind: 'nonsense' }),
      { kind: 'ACTION_FAILED', message: 'm', blame: 'b', topic: 't', exitCode: 1 },
    ],
    [
      saying({ message: 'm', blockedOn: 7 }),
      { kind: 'BLOCKED', message: 'm', blockedOn: '7', exitCode: 1, didNothing: true },
    ],
    [
      saying({ message: 'm', kind: 'context_overflow' }),
      { kind: 'CONTEXT_OVERFLOW', message: 'm', exitCode: 1, didNothing: true },
    ],
    [saying({ message: 'm', kind: 'TIMEOUT', didNothing: true }), { kind: 'TIMEOUT', message: 'm', exitCode: 1 }],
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
      {
        kind: 'INVALID_REQUEST',
        message: expect.stringMatching(/no input.gone/),
        unbuildable: true,
        unfit: [['input', 'gone']],
        didNothing: true,
      },
    ],
    [['yes'], { kind: 'ACTION_FAILED', message: expect.stringMatching(/limit of 8 MiB/), retryable: false }],
  ])('%j fails', async (run, failure) => {
    expect((await outcomeOf({ run })).failure).toStrictEqual(failure);
  });
});

describe('a script', () => {
  test.each([
    ['false\necho saved', 1],
    ['cd . && cp missing copy && echo copied # a note\necho saved', 1],
    ['tar -cf - missing | gzip > out.gz', 2],
    ['(exit 3) | head -1 && echo sent', 3],
    ['x=$(false; echo late)\necho "$x"', 1],
    ['export x=$(exit 4) y=1\necho "$x"', 4],
    ['f() { local x="$(exit 5)"; echo late; }; f', 5],
    ['echo charged\n(exit 75)\necho done', 1],
    ['(exit 75) | cat', 1],
    ['cd .\ncd .\n(exit 75)', 75],
    ['echo "unclosed | cat', 2],
  ])('%j fails with %i', async (run, exitCode) => {
    expect((await outcomeOf({ run })).failure).toMatchObject({ exitCode });
  });

  test.each([
    ['yes | head -1', 'y'],
    ['export x=$(echo a b) y=$(echo c | cat) z=d; printenv x y z', 'a b\nc\nd'],
    ['x=a; f() { local x=$(echo $x); echo $x; }; f', 'a'],
    ['[ -f a ] && rm a\nls a 2>/dev/null && rm a\nif cd a && ls; then :; else echo none; fi', 'none'],
    ['cd . && cat <<END\na\nEND\nfor i in b; do cd . && echo $i; done', 'a\nb'],
    ['yes | cat | head -1 && echo next', 'y\nnext'],
    ['if seq 1000000 | grep -q 1; then echo found; fi', 'found'],
    ['x=$(yes | head -1); echo "$x `yes | head -1`"', 'y y'],
    ['while :; do echo a; done | head -1', 'a'],
    ['grep a /dev/null | head -1 || echo "none $?" | cat', 'none 1'],
    ['cat <<END | tr a b\na|a\nEND\ncase b in a|b) echo "c|d";; esac\necho é | cat', 'b|b\nc|d\né'],
  ])('%j gives %j', async (run, output) => {
    expect(await outcomeOf({ run })).toMatchObject({ output });
  });
});

describe('what a program wrote', () => {
  test.each([
    ['Traceback (most recent call last):\n  File "a"\nKeyError: 1\nValueError: no rate\n', '', 'ValueError: no rate'],
    ['a.js:1\nthrow new Error(x)\n^\nError: no address\n    at a\n\nNode.js v20\n', '', 'Error: no address'],
    ['warning: cannot find a cache\n', 'ok 1\nFAILED total\n1 of 2\n', 'FAILED total'],
    ['\u001b[31mno address\u001b[0m\nframe\nframe\n', 'starting\n', 'no address'],
  ])('is summed up by its likeliest cause (%#)', (stderr, stdout, cause) => {
    expect(likeliestCause(stderr, stdout)).toBe(cause);
  });

  test('is quoted by the start and the end of both streams, with no part of a secret', async () => {
    const run =
      'echo first; for i in $(seq 20000); do echo "$i $KEY"; done >&2; echo "error: why" >&2; echo last; exit 4';
    const { message } = (await outcomeOf({ run, env: { KEY: '{{ secrets.TOKEN }}' } })).failure;
    expect(message).toMatch(/^Exit code 4: error: why\n\nstderr:\n1 .*is cut.*\n20000 .*\n\nstdout:\nfirst\nlast$/s);
    expect(message).not.toMatch(/hush|42\+é/);
  });

  test('is recorded line by line while it runs, and whole at its end', async () => {
    const { perform, assignment, write } = await bench({
      run: 'printf "one\\nhalf"; until [ -f go ]; do sleep 0.02; done; echo two >&2',
    });
    const records = [];
    assignment.recordExchange = ({ received }) => received && records.push(received) && write('go', '');
    await perform();
    expect([records[0], records.at(-1)]).toEqual([
      { stdout: 'one\n', stderr: '' },
      { exitCode: 0, stdout: 'one\nhalf', stderr: 'two\n' },
    ]);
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
    const { perform, groups } = await bench({ run: 'sleep 600', timeout: '50ms' });
    // A deadline that passed before the program had started would be another failure.
    const releaseClock = holdClock();
    const performing = perform();
    await expect.poll(() => groups.size).toBe(1);
    releaseClock();
    expect((await performing).failure).toEqual({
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
    const launch = { command: ['sh', '-c', `${LINGER}; wait`], directory, stdin: '', take: () => true };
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
