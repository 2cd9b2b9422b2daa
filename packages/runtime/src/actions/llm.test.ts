import { startSimulator } from '@reweave/simulator';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bench } from './testing/bench.ts';

/** The providers `one` and `two` are simulated, over HTTP. */
async function simulated(script, node, options) {
  const simulator = await startSimulator({ seed: 1, script });
  onTestFinished(() => simulator.close());
  const providers = Object.fromEntries(
    ['one', 'two'].map((name) => [name, { baseUrl: simulator.baseUrl(name), simulated: true }]),
  );
  const config = { providers, fallback: ['one/m', 'two/m'], planner: ['two/m'] };
  return { ...(await bench(node, { config, ...options })), calls: simulator.calls };
}

describe('llm', () => {
  test('sends the prompt as written, and records it without its secret', async () => {
    const llm = { prompt: 'Say {{ input }} {{ secrets.TOKEN }}', system: 'Be {{ nodeId }}', maxTokens: 9 };
    const { perform, calls, recorded } = await simulated(() => '{"a":1}', { llm }, { input: [1] });
    expect(await perform()).toMatchObject({ type: 'output', output: '{"a":1}' });
    expect(calls).toMatchObject([{ prompt: expect.stringMatching(/^Say \[1\] hush/), system: 'Be a', maxTokens: 9 }]);
    expect(recorded[0].prompt).toMatch(/Say \[1\] \[redacted\]$/);
  });

  test('is told what repairs have added, in order', async () => {
    const { perform, calls } = await simulated(() => ({ json: { total: 1 } }), {
      llm: { prompt: 'TASK' },
      schema: { required: ['total'] },
    });
    const node = { restatement: 'AGAIN {{ input }}', role: { type: 'field', of: 'a', field: 'total' } };
    const job = {
      node,
      needs: { 'a:audit': { found: 'HOLE' } },
      addedNeeds: ['a:audit'],
      feedback: 'WRONG',
      rejected: { sum: 'EARLIER' },
      draft: true,
    };
    expect(await perform(job)).toMatchObject({ type: 'output', output: { total: 1 } });
    expect(calls[0].prompt).toMatch(
      /^AGAIN {{ input }}\n\nTASK.*{"found":"HOLE"}.*first draft.*only the field "total".*{"sum":"EARLIER"}.*WRONG.*{"required":\["total"\]}$/s,
    );
  });

  test('is not told twice what its template reads', async () => {
    const { perform, calls } = await simulated(() => 'ok', { llm: { prompt: 'Task. {{ feedback }}' } });
    await perform({ feedback: 'WRONG' });
    expect(calls[0].prompt).toBe('Task. WRONG');
  });

  test('sends its schema as structured output, unless the prompt offers a way to fail', async () => {
    const schema = { type: 'object', properties: { total: { type: 'number' } } };
    const sentFor = async (prompt) => {
      const { perform, calls } = await simulated(() => '{}', { llm: { prompt }, schema });
      await perform();
      return calls[0].schema;
    };
    expect(await sentFor('Add up.')).toEqual(schema);
    expect(await sentFor('Add up, or answer {"failure": {"blockedOn": "b"}}')).toBeUndefined();
  });

  test('has prose rejected where JSON is wanted', async () => {
    const { perform } = await simulated(() => 'Sure!', { llm: { prompt: 'p' }, schema: {} });
    expect(await perform()).toMatchObject({ output: 'Sure!', rejection: { kind: 'INVALID_OUTPUT' } });
  });

  test('walks only as much of its chain as it may', async () => {
    const { perform, calls } = await simulated(() => ({ fault: 'overflow' }), {
      llm: { prompt: 'p' },
      with: { t: 'abc' },
      split: 't',
    });
    expect((await perform({}, { failover: false })).failure).toMatchObject({
      kind: 'CONTEXT_OVERFLOW',
      splitSize: 3,
    });
    await perform({}, { skipModels: ['one/m'] });
    await perform();
    expect(calls.map(({ provider }) => provider)).toEqual(['one', 'two', 'one', 'two']);
  });

  test("passes the node's deadline as a timeout that counts against nothing", async () => {
    const { perform } = await simulated(() => ({ fault: 'hang' }), { llm: { prompt: 'p' }, timeout: '100ms' });
    expect((await perform()).failure).toEqual({ kind: 'TIMEOUT', message: 'The step passed its timeout of 0.1 s.' });
  });

  test('as a check sees the output, and is asked for the scores', async () => {
    const node = { run: 'true', check: { llm: { prompt: 'Polite?' } }, minScores: { tone: 0.5 } };
    const { check, calls } = await simulated(() => ({ json: { pass: true, scores: { tone: 0.4 } } }), node);
    expect(await check('OUTPUT', { feedback: 'WRONG' })).toEqual({ scores: { tone: 0.4 } });
    expect(calls[0].prompt).toMatch(/^Polite\?.*OUTPUT.*"required":\["tone"\]/s);
    expect(calls[0].prompt).not.toContain('WRONG');
    expect(calls[0].schema.required).toEqual(['pass', 'scores']);
  });
});

describe('what repairs make', () => {
  const doing = (action, job) => ({ ...job, node: { method: { action } } });

  test.each([
    ['default', [[1, [2]], [3]], [1, [2], 3]],
    ['default', ['a', 'b'], 'a\nb'],
    ['default', [{ a: 1 }, { a: 2 }], undefined],
    ['gather', [[1], 'b'], [[1], 'b']],
    ['fields', [{ a: 1 }, { b: 2 }], { a: 1, b: 2 }],
  ])('a %s join of %j gives %j', async (how, parts, output) => {
    const { perform } = await bench({ run: 'true' });
    expect((await perform(doing({ type: 'join', how }, { parts }))).output).toEqual(output);
  });

  test('a merge by prompt has the task and the parts, but not the input that was too big', async () => {
    const node = {
      llm: { prompt: '{{ with.ask }}: {{ with.text }}' },
      with: { ask: 'SUM UP', text: 'HUGE' },
      split: 'text',
    };
    const { perform, calls, jobOf } = await simulated(() => 'merged', node);
    const llm = jobOf().node.method.action;
    expect((await perform(doing({ type: 'join', how: 'default', llm }, { parts: ['ONE', 'TWO'] }))).output).toBe(
      'merged',
    );
    expect(calls[0].prompt).toMatch(/SUM UP: \[the input that was cut up\].*ONE.*TWO/s);
  });

  test('results that are too many for one prompt are merged in stages, in order', async () => {
    const script = ({ prompt }) => {
      const parts = prompt.match(/#\w+/g);
      return parts.length > 2 ? { fault: 'overflow' } : `#${parts.join('').replaceAll('#', '')}`;
    };
    const llm = { prompt: 'Sum up', models: ['one/m'] };
    const { perform } = await simulated(script, { llm });
    const parts = ['#a', '#b', '#c', '#d', '#e'];
    expect((await perform(doing({ type: 'join', how: 'default', llm }, { parts }))).output).toBe('#abcde');
  });

  test('a joint call answers for each task, and a pick takes one share', async () => {
    const { perform, calls } = await simulated(
      ({ count }) => ({ json: count === 1 ? { x: 'X', y: 'Y' } : { x: 'X' } }),
      { run: 'true' },
    );
    const tasks = [
      { id: 'x', llm: { prompt: 'Clean {{ needs.raw }}' } },
      { id: 'y', llm: { prompt: 'Count {{ with.rows }}' }, with: { rows: '{{ needs.x.rows }}' } },
    ];
    const joint = doing({ type: 'joint', models: ['one/m'], tasks }, { needs: { raw: 'RAW' } });
    const { output } = await perform(joint);
    expect(calls[0].prompt).toMatch(/Clean RAW.*Count \[rows of your answer to the task "x"\]/s);
    expect((await perform(doing({ type: 'pick', from: 'j', key: 'y' }, { needs: { j: output } }))).output).toBe('Y');
    expect((await perform(joint)).rejection.message).toMatch(/required property 'y'/);
  });
});

describe('advisers', () => {
  test('each reviewer gives its own verdict, or none', async () => {
    const script = ({ model }) =>
      ({ sure: { json: { correct: false, reason: 'r' } }, vague: 'Looks fine', down: { fault: 'server-error' } })[
        model
      ];
    const { performer, jobOf, assignment, calls } = await simulated(
      script,
      { llm: { prompt: 'Review {{ input }} {{ secrets.TOKEN }}' } },
      { input: 'CODE' },
    );
    const command = {
      job: jobOf(),
      output: 'OUTPUT',
      complaint: 'COMPLAINT',
      models: ['one/down', 'one/vague', 'two/sure'],
    };
    expect(await performer.review(command, assignment)).toEqual([{ model: 'two/sure', correct: false, reason: 'r' }]);
    expect(calls).toHaveLength(3);
    expect(calls[0].schema.required).toContain('correct');
    expect(calls[0].prompt).toMatch(/Review CODE \[redacted\].*OUTPUT.*COMPLAINT/s);
  });

  test('the planner sees what it may use, and a bad reply is a failure', async () => {
    const patch = [{ type: 'REPLACE_NODE', id: 'a', skill: 'backup' }];
    const head = { skills: { backup: { run: 'true' } } };
    const { performer, jobOf, assignment, calls } = await simulated(
      ({ count }) => (count === 1 ? { json: { patch } } : 'No idea'),
      { run: 'false' },
      { head },
    );
    const command = {
      job: jobOf(),
      failure: { kind: 'ACTION_FAILED', message: 'BROKE' },
      neighbours: [],
      tried: ['RETRIED'],
      models: ['one/m'],
    };
    expect(await performer.plan(command, assignment)).toEqual({ patch });
    expect(calls[0].prompt).toMatch(/BROKE.*RETRIED.*"backup".*"one\/m".*REPLACE_NODE/s);
    expect((await performer.plan(command, assignment)).failure.kind).toBe('INVALID_OUTPUT');
  });
});
