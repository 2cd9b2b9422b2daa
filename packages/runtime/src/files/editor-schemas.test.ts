import { Ajv } from 'ajv';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { testFile } from '../dry-runs/cases/test-file.ts';
import { settingsFile } from '../settings/settings-file.ts';
import { headShape, nodeFile, skillFile } from '../workflows/workflow-file.ts';
import { definitionTypes } from './testing/definition-types.ts';
import { editorSchema } from './testing/editor-schema.ts';

const $schema = 'http://json-schema.org/draft-07/schema#';
const workflowFile = z.strictObject({
  ...headShape,
  skills: z.record(z.string(), skillFile).optional().describe('Named actions, by name.'),
  nodes: z.record(z.string(), nodeFile).describe('The steps, by id.'),
});
const workflow = {
  $schema,
  title: 'Reweave workflow',
  ...editorSchema(workflowFile),
  patternProperties: { '^x-': {} },
};
const settings = { $schema, title: 'Reweave settings', ...editorSchema(settingsFile) };
const tests = { $schema, title: 'Reweave tests', ...editorSchema(testFile), patternProperties: { '^x-': {} } };
const fits = (schema, value) => new Ajv({ allowUnionTypes: true }).validate(schema, value);

describe('the schemas for editors', () => {
  test.each(Object.entries({ workflow, settings, tests }))(
    '%s is current (vitest --update writes it)',
    async (name, schema) => {
      await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(`../../../../schemas/${name}.json`);
    },
  );

  test("give the library's types (vitest --update writes them)", async () => {
    await expect(definitionTypes(workflow)).toMatchFileSnapshot('../workflows/definition.ts');
  });

  test('take the short forms', () => {
    expect(fits(workflow, { 'x-common': 1, nodes: { a: { run: 'ls' }, b: { needs: 'a', run: ['sleep', 1] } } })).toBe(
      true,
    );
    const mock = { a: { queue: 'spam' }, b: { tries: [{ failure: { status: 503 } }, 1] } };
    expect(fits(tests, { workflow: 'a', cases: [{ name: 'b', mock, expect: { output: null } }] })).toBe(true);
    expect(fits(settings, { fallback: 'a/b', temporal: { address: 'a:1', tls: true } })).toBe(true);
  });

  test.each([
    [workflow, {}],
    [workflow, { nodes: { a: { idempotant: true } } }],
    [workflow, { nodes: { a: { llm: {} } } }],
    [workflow, { nodes: { a: { nodes: { b: { repeat: { until: 'output' } } } } } }],
    [workflow, { nodes: { a: { run: { a: 1 } } } }],
    [workflow, { nodes: {}, repair: 'never' }],
    [tests, { workflow: 'a', cases: [{ name: 'b', expect: { state: 'COMPLETED' } }] }],
    [settings, { providers: { a: { apiKey: 'k' } } }],
  ])('refuse mistake %#', (schema, value) => {
    expect(fits(schema, value)).toBe(false);
  });
});
