import type { JSONSchema7, LanguageModelV3FunctionTool } from '@ai-sdk/provider';
import { isJsonObject, stringifyJson, type ToolSpec } from '@reweave/engine';
import { sha256 } from '../../store/chain.ts';
import { mapJson, withoutAbsent } from '../../values/json-values.ts';

/** What all providers take. */
const NAME = /^[a-zA-Z_][\w-]{0,63}$/;
const KEPT_ENDING = 54;

/** A tool's name as providers take it. Different names stay different. */
export function spelled(name: string): string {
  if (NAME.test(name)) return name;
  const mark = sha256(name).slice(0, 6);
  return `t${mark}_${name.replace(/[^\w-]/g, '_').slice(-KEPT_ENDING)}`;
}

/** Providers want an object with `properties`, and refuse a choice at its top, which is then put in words. */
export function toolOf({ name, description, input }: ToolSpec): LanguageModelV3FunctionTool {
  const { $schema, anyOf, oneOf, allOf, not, enum: values, ...schema } = isJsonObject(input) ? input : {};
  const choices = withoutAbsent({ anyOf, oneOf, allOf, not, enum: values });
  const note = Object.keys(choices).length > 0 && `Its arguments also fit this JSON Schema: ${stringifyJson(choices)}`;
  const inputSchema = mapJson({ properties: {}, ...schema, type: 'object' }, (scalar) =>
    typeof scalar === 'bigint' ? Number(scalar) : scalar,
  ) as JSONSchema7;
  return {
    type: 'function',
    name: spelled(name),
    description: [description, note].filter(Boolean).join('\n\n') || undefined,
    inputSchema,
  };
}
