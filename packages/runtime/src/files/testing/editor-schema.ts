import { z } from 'zod';

/** The JSON Schema of what people may write, with the alternatives that `list` and `either` note in their metadata. */
export function editorSchema(schema) {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input', target: 'draft-7', override });
  return rest;
}

function override({ jsonSchema }) {
  const { orOneItem, eitherOf, items } = jsonSchema;
  if (!orOneItem && !eitherOf) return;
  for (const key of ['orOneItem', 'eitherOf', 'type', 'items']) delete jsonSchema[key];
  jsonSchema.anyOf = eitherOf ? eitherOf().map(editorSchema) : [{ type: 'array', items }, items];
}
