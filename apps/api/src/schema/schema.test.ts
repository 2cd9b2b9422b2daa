import {
  buildSchema,
  findBreakingChanges,
  isInputObjectType,
  isObjectType,
  isSpecifiedScalarType,
  printSchema,
} from 'graphql';
import { expect, test } from 'vitest';
import { hasRelease, RELEASED_FILES } from '../../../../scripts/schema/release.ts';
import { createSchema } from './index.ts';

const schema = createSchema();

test('the printed schema is current (vitest --update prints it again)', async () => {
  await expect(`${printSchema(schema)}\n`).toMatchFileSnapshot('../../schema.graphql');
});

test.runIf(hasRelease())("nothing in the last release's schema is broken", () => {
  const breaks = findBreakingChanges(buildSchema(RELEASED_FILES.read('apps/api/schema.graphql')), schema);
  expect(breaks.map(({ description }) => description)).toEqual([]);
});

test('every type, field and argument is described', () => {
  const types = Object.values(schema.getTypeMap()).filter(
    (type) => !/^__/.test(type.name) && !isSpecifiedScalarType(type),
  );
  const parts = types.flatMap((type) => {
    const fields = isObjectType(type) || isInputObjectType(type) ? Object.values(type.getFields()) : [];
    const members = fields.flatMap((field) => [field, ...(field.args ?? [])]);
    return [type, ...members].map(({ name, description }) => ({ name: `${type.name}.${name}`, description }));
  });
  expect(parts.length).toBeGreaterThan(500);
  expect(parts.filter(({ description }) => !description).map(({ name }) => name)).toEqual([]);
});

test("the demo's controls are in the demo's schema only", () => {
  expect(schema.getType('Demo')).toBeUndefined();
  const demo = createSchema({ providers: () => [], setBroken() {} });
  expect(Object.keys(demo.getMutationType().getFields())).toContain('setDemoProvider');
});
