import type { z } from 'zod';
import type { PlainFunction } from '../actions/given-functions.ts';
import { count, field, filledText, json, jsonObject, number, refuse, text, textOf, word } from '../files/fields.ts';
import { either, fields, list, optional, record } from '../files/structure.ts';
import { modelId } from '../settings/settings-file.ts';

export const llmShape = {
  prompt: filledText.describe('What to ask. A template.'),
  system: optional(text, 'The system prompt. A template.'),
  models: optional(list(modelId), "The fallback chain, as provider/model. Default: the settings' fallback."),
  maxTokens: optional(count, 'The longest reply.'),
  temperature: optional(number({ minimum: 0, maximum: 2 }), 'The sampling temperature.'),
  messages: optional(
    json,
    'What was said before the prompt: a list of { role, content }, or a template that gives one.',
  ),
  files: optional(list(filledText), 'Templates that give the images and PDFs that go with the prompt.'),
  options: optional(record(jsonObject), "Options such as reasoningEffort, by the provider's name."),
};

const http = fields({
  url: filledText.describe('A template. An expression that starts it is taken as written; later ones are escaped.'),
  method: optional(
    word(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS']),
    'Default: GET, or POST with a body.',
  ),
  headers: optional(record(text), 'Their values are templates.'),
  body: optional(
    json,
    'A mapping or a list is sent as JSON or as a form, and text as text. Its strings are templates.',
  ),
  accept: optional(
    list(number({ minimum: 200, maximum: 599 }, 'integer')),
    'Statuses that count as an answer, such as 404. The output is then { status, headers, body }.',
  ),
});

const shellLine = field({ type: 'string' }, (value) => {
  const line = textOf(value);
  if (line.trim() === '') refuse('This may not be empty.');
  if (!line.includes('{{') && !(line.includes('{%') && line.includes('%}'))) return line;
  return refuse(
    'A string runs in the shell, so it may hold no template. Write a list, [program, "{{ … }}"], or pass the value through env.',
  );
});

const commandList = list(text).refine(([program]) => program?.trim(), 'The list starts with the program to run.');

/** A file can hold only the text, so that is all that editors are told of. */
const callee = field({ type: 'string' }, (value) => {
  if (typeof value === 'function') return value as PlainFunction;
  return textOf(value).trim() === '' ? refuse('This may not be empty.') : textOf(value);
});

export const actionShape = {
  llm: optional(fields(llmShape), 'Calls a model.'),
  run: optional(
    either(Array.isArray, commandList, shellLine),
    'Runs a process: [program, args…] with no shell, or a script for bash.',
  ),
  http: optional(http, 'Sends a request.'),
  file: optional(filledText, 'Reads a file of the project, as a file value. The path is a template.'),
  call: optional(callee, 'Calls an exported function, as in ./steps.mjs#name. The library also takes a function.'),
  worker: optional(filledText, 'Queues a task under this name for an outside worker.'),
  mcp: optional(
    filledText,
    "Calls a tool of one of the settings' MCP servers, as in docs/search, with the values of with.",
  ),
};

export const actionFile = fields(actionShape);
export const undoFile = fields({
  ...actionShape,
  named: optional(filledText, 'Calls the undo that was registered under this name through the library.'),
});

export type ActionFile = z.output<typeof undoFile>;
