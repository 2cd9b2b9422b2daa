import { describe, expect, test } from 'vitest';
import { schemaComplaint, schemaFault } from './json-schema.ts';
import { withDefaults } from './schema/defaults.ts';

const ID = 1234567890123456789n;
const BACKTRACKS = '^([A-Za-z]+ ?)*$';
const LONG_NAME = 'Twelve ordinary words of a rather long company name and Co.';
const EMAIL = "^(?!\\.)(?!.*\\.\\.)([A-Za-z0-9_'+\\-\\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\\-]*\\.)+[A-Za-z]{2,}$";

describe('a schema', () => {
  test.each([
    ['date', { format: 'date' }, '2028-02-29', '2027-02-29'],
    ['date-time', { format: 'date-time' }, '2027-03-01T10:00:00Z', '2027-03-01'],
    ['time', { format: 'time' }, '10:00:00', '25:00:00'],
    ['url', { format: 'url' }, 'http://localhost:3000', 'see above'],
    ['a made-up format', { type: 'string', format: 'file-path' }, 'a/b', 1],
    ['cents', { multipleOf: 0.01 }, 19.99, 19.995],
    ['a long integer', { type: 'integer' }, ID, String(ID)],
    ['a long integer that is no text', { not: { type: 'string' } }, ID, String(ID)],
    ['long enum', { items: { enum: [ID] } }, [ID], [ID + 1n]],
    ['long const', { const: { a: [ID], b: 1 } }, { b: 1, a: [ID] }, { a: [ID - 1n], b: 1 }],
    ['long minimum', { properties: { n: { minimum: ID } } }, { n: ID }, { n: ID - 1n }],
    ['long behind $ref', { items: { $ref: '#' }, exclusiveMaximum: ID }, [[ID - 1n]], [[ID]]],
    ['long multipleOf', { multipleOf: 2 }, ID + 1n, ID],
    ['long uniqueItems', { uniqueItems: true }, [ID, ID + 1n], [ID, ID]],
    ['$anchor', { items: { $ref: '#n' }, $defs: { n: { $anchor: 'n', type: 'integer' } } }, [1], ['1']],
    [
      '$dynamicRef',
      { items: { $dynamicRef: '#n' }, $defs: { n: { $dynamicAnchor: 'n', type: 'integer' } } },
      [1],
      ['1'],
    ],
    ['annotations', { type: 'object', 'x-a': 1, id: 'Pet', discriminator: { propertyName: 'a', mapping: {} } }, {}, 1],
    ['an old bound', { minimum: 0, exclusiveMinimum: true }, 1, 0],
    ['an old tuple', { items: [{ type: 'string' }] }, ['a'], [1]],
    [
      'a nullable reference',
      {
        nullable: true,
        $ref: '#/components/schemas/A',
        components: { schemas: { A: { type: 'string', format: 'x' } } },
      },
      null,
      1,
    ],
    ['needless escapes', { pattern: '^\\p{L}\\-\\_\\d$' }, 'Å-_1', 'p{L}-_1'],
    ['a loose class', { pattern: '^[\\w-.]+$' }, 'a-b.c', 'a b'],
    ["Python's spellings", { pattern: '(?i)\\A(?P<word>ab)\\Z' }, 'AB', 'AabZ'],
    ['lookaheads', { pattern: EMAIL }, 'a.b@example.com', 'a..b@example.com'],
    ['backtracking', { pattern: BACKTRACKS }, 'Two words', LONG_NAME],
    ['backtracking before a match', { pattern: `${BACKTRACKS}|Co\\.$` }, LONG_NAME, `${LONG_NAME}!`],
    ['backtracking in a key', { patternProperties: { [BACKTRACKS]: false } }, { [LONG_NAME]: 1 }, { a: 1 }],
  ])('with %s passes one value and stops another', (_, schema, good, bad) => {
    expect(schemaFault(schema)).toBeUndefined();
    expect(schemaComplaint(schema, good, 'it')).toBeUndefined();
    expect(schemaComplaint(schema, bad, 'it')).toMatch(/^it\S* (must|boolean)/);
  });

  test.each([
    [{ enum: [ID] }, 1, `it must be equal to one of the allowed values: [${ID}]`],
    [
      { pattern: `(?!x)${BACKTRACKS}` },
      LONG_NAME,
      'it cannot be checked: a pattern of the schema takes too long on it',
    ],
  ])('says what is wrong (%#)', (schema, value, complaint) => {
    expect(schemaComplaint(schema, value, 'it')).toBe(complaint);
  });

  test.each([
    [{ items: { requried: ['a'] } }, /Did you mean "required"/],
    [{ format: 'datetime' }, /Did you mean "date-time"/],
    [{ pattern: '\\p{Nope}' }, /regular expression/],
    [{ type: 'object', id: { type: 'string' } }, /id/],
  ])('%j is refused', (schema, fault) => {
    expect(schemaFault(schema)).toMatch(fault);
  });

  test("does not see another's ids", () => {
    expect(schemaFault({ $defs: { a: { $id: 'https://example.com/a', type: 'string' } } })).toBeUndefined();
    expect(schemaFault({ $ref: 'https://example.com/a' })).toMatch(/can't resolve/);
  });
});

describe('defaults', () => {
  const dry = { properties: { dry: { type: 'boolean', default: true } } };
  const kind = (name, size) => ({
    required: ['kind', 'size'],
    properties: { kind: { const: name }, size: { default: size } },
  });

  test.each([
    [dry, {}, { dry: true }],
    [dry, { dry: false }, { dry: false }],
    [{ properties: { a: { ...dry, default: {} }, b: dry } }, {}, { a: { dry: true } }],
    [{ items: dry }, [{}, { dry: null }], [{ dry: true }, { dry: null }]],
    [{ additionalProperties: dry }, { a: {} }, { a: { dry: true } }],
    [{ allOf: [{ $ref: '#/$defs/a' }], $defs: { a: dry } }, {}, { dry: true }],
    [{ properties: { n: { $ref: '#/$defs/n' } }, $defs: { n: { default: 1 } } }, {}, { n: 1 }],
    [
      { properties: { a: { anyOf: [{ type: 'null' }, { $ref: '#/$defs/a' }], default: null } }, $defs: { a: dry } },
      { a: {} },
      { a: { dry: true } },
    ],
    [{ $id: 'https://example.com/s', oneOf: [kind('a', 1), kind('b', 2)] }, { kind: 'b' }, { kind: 'b', size: 2 }],
    [{ if: { required: ['live'] }, else: dry }, {}, { dry: true }],
    [{ properties: { a: { type: 'integer', default: null }, b: { default: null } } }, {}, { b: null }],
  ])('of %j fill %j', (schema, value, filled) => {
    const before = structuredClone(value);
    expect(withDefaults(schema, value)).toEqual(filled);
    expect(value).toEqual(before);
  });

  test('that never end are refused', () => {
    expect(() => withDefaults({ properties: { a: { $ref: '#', default: {} } } }, {})).toThrow(/without end/);
  });
});
