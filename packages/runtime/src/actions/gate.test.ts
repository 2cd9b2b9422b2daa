import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { tryParseJson } from '../values/json-values.ts';
import { revealed, shown } from '../values/references.ts';
import { bench, outcomeOf, SECRET } from './testing/bench.ts';

const checkedBy = (source, rest) =>
  bench({ run: 'true', check: { call: './s.mjs#f' }, ...rest }, { files: { 's.mjs': `export const f = ${source};` } });

describe('the gate', () => {
  test('says what to put right', async () => {
    const schema = {
      required: ['total', 'constructor'],
      properties: { mood: { enum: ['calm'] } },
      additionalProperties: false,
    };
    const { output, rejection } = await outcomeOf({ run: ['echo', '{"mood":"odd","extra":1}'], schema });
    expect([output, rejection.kind]).toEqual([{ mood: 'odd', extra: 1 }, 'INVALID_OUTPUT']);
    for (const part of ["property 'total'", "property 'constructor'", '"extra"', 'output.mood must be', '["calm"]']) {
      expect(rejection.message).toContain(part);
    }
  });

  test.each([
    { $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'string' }] },
    { $id: 'same', prefixItems: [{ $ref: '#/$defs/s' }], $defs: { s: { type: 'string', format: 'email' } } },
    { $id: 'same', $async: true, items: { type: 'string' } },
  ])('reads the schema %j', async (schema) => {
    expect((await outcomeOf({ run: ['echo', '[1]'], schema })).rejection.message).toMatch(/output.0 must be string/);
  });

  const broken = (message) => ({
    rejection: { kind: 'ACTION_FAILED', message: expect.stringMatching(message), retryable: false },
  });
  test.each([
    ['({ output }) => ({ pass: output === 5, scores: { a: 0.5 } })', { scores: { a: 0.5 } }],
    [
      '() => ({ pass: false, message: "m", topic: "t" })',
      { rejection: { kind: 'CHECK_FAILED', message: 'm', topic: 't' } },
    ],
    ['() => ({ pass: "true" })', broken(/answered {"pass":"true"}/)],
    ['() => ({ pass: true, scores: { a: 80 } })', broken(/from 0 to 1/)],
    ['null', broken(/could not judge the output: .* exports no function/)],
  ])('reads the check %s', async (source, result) => {
    expect(await (await checkedBy(source)).check(5)).toStrictEqual(result);
  });

  test("holds a person's output to the limits, the schema and the check", async () => {
    const { performer, jobOf, assignment } = await checkedBy('({ output }) => ({ pass: output.length > 1 })', {
      schema: { type: 'array' },
      env: { T: '{{ secrets.TOKEN }}' },
    });
    const vet = (output) => performer.vet(jobOf(), output, assignment);
    expect(shown(await vet([1, SECRET]))).toEqual({ output: [1, '[redacted]'] });
    expect((await vet([1])).rejection.kind).toBe('CHECK_FAILED');
    expect((await vet('text')).rejection.kind).toBe('INVALID_OUTPUT');
    expect((await vet(JSON.parse('['.repeat(101) + ']'.repeat(101)))).rejection.message).toMatch(/limits.nesting/);
  });
});

describe('an approval', () => {
  const node = {
    needs: 'other',
    run: ['sh', '-c', 'touch made', '{{ attempt }} {{ idempotencyKey }} {{ secrets.TOKEN }}'],
    with: { key: '{{ idempotencyKey }}' },
    approve: true,
  };

  const approvalOf = ({ performer, assignment, jobOf }, change) =>
    performer.renderer(assignment).approval(jobOf(change)).value;

  test('runs nothing, shows no secret, and holds for a retry', async () => {
    const setup = await bench(node);
    const { action, digest } = approvalOf(setup);
    expect([action.run.at(-1), existsSync(setup.at('made'))]).toEqual(['1 [idempotency key] [redacted]', false]);
    expect(approvalOf(setup, { attempt: 2, key: 'a#2' }).digest).toBe(digest);
  });

  test.each([{ needs: { other: 2 } }, { node: { env: { A: '1' } } }, { node: { with: { a: 1 } } }])(
    'does not hold for %j',
    async (change) => {
      const setup = await bench(node);
      expect(approvalOf(setup, change).digest).not.toBe(approvalOf(setup).digest);
    },
  );
});

describe('a secret', () => {
  test.each([
    '{{ secrets.TOKEN }}',
    '{{ secrets.TOKEN | json }}',
    '{{ secrets.TOKEN | url_encode }}',
    '{ {{ secrets.TOKEN | json }}: 1 }',
    '{{ "me:" | append: secrets.TOKEN | base64_encode }}',
    '{{ "you:" | append: secrets.TOKEN | base64_encode }}',
  ])('is taken out of the output of %s', async (template) => {
    const { perform, settings, at } = await bench({ run: ['sh', '-c', 'printf %s "$0" | tee sent', template] });
    const { output } = await perform();
    expect(JSON.stringify(shown(output))).toMatch(/^.{0,8}\[redacted\].{0,5}$/);
    const sent = readFileSync(at('sent'), 'utf8');
    expect(revealed(output, await settings())).toEqual(
      tryParseJson(sent)?.constructor === Object ? JSON.parse(sent) : sent,
    );
  });

  test('is taken out of a failure before that is shortened', async () => {
    const source =
      'export const f = (c) => { throw Object.assign(new Error("x".repeat(7992) + c.with.t), { topic: c.with.t }); };';
    const { failure } = await outcomeOf(
      { call: './s.mjs#f', with: { t: '{{ secrets.TOKEN }}' } },
      { files: { 's.mjs': source } },
    );
    expect(JSON.stringify(failure)).not.toContain('hush');
    expect(failure.topic).toBe('[redacted]');
  });

  test("includes a provider's key that a step finds for itself", async () => {
    const files = { '.env': 'GROQ_API_KEY=gsk-12345678' };
    expect(shown((await outcomeOf({ run: ['cat', '.env'] }, { files })).output)).toBe('GROQ_API_KEY=[redacted]');
  });

  test('that the workflow does not name cannot be read by a repair', async () => {
    const { perform } = await bench({ run: ['cat'] });
    expect((await perform({ node: { with: { a: '{{ secrets.TOKEN }}' } } })).failure.message).toMatch(
      /does not name the secret/,
    );
  });
});

test('a value is rendered over the needs of its job', async () => {
  const { performer, assignment, jobOf } = await bench({ run: 'true' });
  const render = (needs) =>
    performer.renderer(assignment).value({ n: '{{ needs.a.n }}', run: '{{ runId }}' }, jobOf({ needs }));
  expect(render({ a: { n: [1] } })).toEqual({ value: { n: [1], run: 'run1' } });
  expect(render({ a: {} }).failure.message).toMatch(/there is no needs.a.n/);
});
