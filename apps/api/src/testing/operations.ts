import {
  getNamedType,
  getNullableType,
  isEnumType,
  isInputObjectType,
  isLeafType,
  isListType,
  isNonNullType,
} from 'graphql';

/** Every field of a type and of those below it, without going through one type twice. */
export function everyField(type, seen = []) {
  const named = getNamedType(type);
  if (isLeafType(named)) return '';
  const fields = Object.values(named.getFields()).filter(
    ({ type, args, name }) =>
      name !== 'edges' && !args.some((arg) => isNonNullType(arg.type)) && !seen.includes(getNamedType(type)),
  );
  const selections = fields.map((field) => `${field.name} ${everyField(field.type, [...seen, named])}`);
  // One name may occur only so often in a query.
  return `{ ${selections.join(' ') || '__typename'} }`;
}

function sample(name, type, values) {
  const inner = getNullableType(type);
  if (Object.hasOwn(values, name) && !isInputObjectType(inner)) return values[name];
  if (!isNonNullType(type)) return undefined;
  if (isListType(inner)) return [];
  if (isEnumType(inner)) return inner.getValues()[0].name;
  if (!isInputObjectType(inner)) return inner.name === 'Boolean' ? true : 'sample';
  return Object.fromEntries(
    Object.values(inner.getFields()).map((field) => [field.name, sample(field.name, field.type, values)]),
  );
}

/** A valid request for one root field. Arguments take their values by name, and those that are required are made up. */
export function operationFor(
  kind,
  field,
  values = {},
  selection = isLeafType(getNamedType(field.type)) ? '' : '{ __typename }',
) {
  const list = (items) => (items.length > 0 ? `(${items.join(', ')})` : '');
  const definitions = list(field.args.map(({ name, type }) => `$${name}: ${type}`));
  const args = list(field.args.map(({ name }) => `${name}: $${name}`));
  const variables = Object.fromEntries(field.args.map(({ name, type }) => [name, sample(name, type, values)]));
  return [`${kind}${definitions} { ${field.name}${args} ${selection} }`, variables];
}

export function rootFields(schema) {
  return ['query', 'mutation', 'subscription'].flatMap((kind) =>
    Object.values(schema.getRootType(kind).getFields()).map((field) => ({ kind, name: field.name, field })),
  );
}
