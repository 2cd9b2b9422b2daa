import type { Json, Workflow } from '@reweave/engine';
import { keyVariables } from '../settings/secrets.ts';
import type { Settings } from '../settings/settings.ts';
import { secretsReadBy } from '../templates/reads.ts';
import { mapJson } from './json-values.ts';

const REDACTED = '[redacted]';

/** Shorter values turn up in ordinary text. Local servers take stand-in keys such as `ollama` or `EMPTY`. */
const SHORTEST_SECRET = 4;
const SHORTEST_KEY = 8;

/** Takes known secrets out of text and JSON. */
export class Redactor {
  readonly #pattern: RegExp | undefined;

  constructor(secrets: string[]) {
    const forms = [...new Set(secrets.flatMap(formsOf))].filter((form) => form.length >= SHORTEST_SECRET);
    const choices = forms
      .sort((a, b) => b.length - a.length)
      .map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    this.#pattern = choices.length > 0 ? new RegExp(choices.join('|'), 'g') : undefined;
  }

  text(text: string): string {
    return this.#pattern ? text.replace(this.#pattern, REDACTED) : text;
  }

  /** The very same value if it holds no secret. */
  json<T>(value: T): T {
    if (!this.#pattern || value === undefined) return value;
    let found = false;
    const clean = (text: string): string => {
      const cleaned = this.text(text);
      found ||= cleaned !== text;
      return cleaned;
    };
    const cleanScalar = (scalar: Json): Json => {
      if (typeof scalar === 'number') return clean(String(scalar)) === String(scalar) ? scalar : REDACTED;
      return typeof scalar === 'string' ? clean(scalar) : scalar;
    };
    const copy = mapJson(value as Json, cleanScalar, clean);
    return found ? (copy as T) : value;
  }
}

function formsOf(secret: string): string[] {
  const escaped = JSON.stringify(secret).slice(1, -1);
  const formEncoded = new URLSearchParams({ '': secret }).toString().slice(1);
  const urlEncoded = encodeURIComponent(Buffer.from(secret).toString());
  return [
    secret,
    secret.trim(),
    escaped,
    escaped.replaceAll('/', '\\/'),
    urlEncoded,
    formEncoded,
    ...base64Forms(secret),
  ];
}

/** The part of its base64 that is the same whatever surrounds it, at each of the three alignments (as in Basic auth). */
function base64Forms(secret: string): string[] {
  if (secret.length < SHORTEST_KEY) return [];
  return [0, 1, 2].map((shift) => {
    const bytes = Buffer.from(' '.repeat(shift) + secret);
    return bytes.toString('base64').slice(Math.ceil((shift * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });
}

/** Knows the settings' keys, and every secret that the workflow's templates read. */
export function redactorFor(workflow: Workflow | undefined, settings: Settings): Redactor {
  const valuesOf = (names: Iterable<string>, shortest: number): string[] =>
    [...names]
      .map((name) => settings.env[name])
      .filter((value) => typeof value === 'string')
      .filter((value) => value.length >= shortest);
  return new Redactor([
    ...valuesOf(keyVariables(settings), SHORTEST_KEY),
    ...valuesOf(workflow ? secretsReadBy(workflow) : [], SHORTEST_SECRET),
  ]);
}
