// Reads the values that a step gives a model beside its prompt. They may come from anywhere, and are never templates.
import { type FileValue, isFileValue, isJsonObject, type Json, refuseInput } from '@reweave/engine';
import type { Message } from '../../providers/models.ts';
import { nameOf } from '../../values/json-values.ts';

const ROLES = ['user', 'assistant', 'system'] as const;

function readMessage(item: Json, index: number): Message {
  const place = `messages[${index}]`;
  if (!isJsonObject(item)) refuseInput(`${place} must be a mapping with a role and a content, and is ${nameOf(item)}.`);
  const { role: given, content } = item;
  const role = ROLES.find((known) => known === String(given).trim().toLowerCase());
  if (!role)
    refuseInput(
      `${place}.role must be user, assistant or system, and is ${given === undefined ? 'missing' : nameOf(given)}.`,
    );
  if (content === undefined || typeof content === 'object')
    refuseInput(`${place}.content must be text, and is ${content === undefined ? 'missing' : nameOf(content)}.`);
  return { role, content: String(content) };
}

/** Null is a conversation that has not begun. */
export function readMessages(value: Json): Message[] {
  if (value !== null && !Array.isArray(value))
    refuseInput(`messages must be a list of { role, content }, and is ${nameOf(value)}.`);
  return (value ?? []).map(readMessage);
}

/** Each item is a file, a list of files, or null for none. */
export function readFiles(value: Json): FileValue[] {
  return [value].flat().flatMap((item, index) =>
    [item].flat().flatMap((file) => {
      if (file === null) return [];
      return isFileValue(file) ? file : refuseInput(`files[${index}] must be a file, and is ${nameOf(file)}.`);
    }),
  );
}
