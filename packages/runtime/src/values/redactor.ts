import type { Json, Workflow } from '@reweave/engine';
import { keyVariables } from '../settings/secrets.ts';
import type { Settings } from '../settings/settings.ts';
import { secretsReadBy } from '../templates/reads.ts';
import { mapJson } from './json-values.ts';
import {
  ESCAPED_OPEN,
  hasOpen,
  holds,
  lookUp,
  MASK,
  NUMBER,
  OPEN,
  referenceTo,
  resolve,
  verbatim,
} from './references.ts';
import { formsOf, SHORTEST_SECRET } from './secret-forms.ts';

/** The lengths from which a value is hidden in the store, and from a model. */
const READ_BY_WORKFLOW = { hidden: SHORTEST_SECRET, fromModels: 8 };
/** Local servers take stand-in keys such as `ollama` or `EMPTY`. */
const OWN_KEY = { hidden: 8, fromModels: 8 };
const IN_DOT_ENV = { hidden: 8, fromModels: 16 };

export interface Secret {
  name: string;
  value: string;
  shortestLine: number;
  keptFromModels: boolean;
}

function patternOf(texts: Iterable<string>): RegExp {
  const choices = [...texts]
    .sort((a, b) => b.length - a.length)
    .map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp([...choices, OPEN].join('|'), 'g');
}

/** Takes known secrets out of text and JSON: for good, or in exchange for references. */
export class Redactor {
  readonly #forms = new Map<string, Secret & { form: string }>();
  readonly #pattern: RegExp;
  readonly #workflow: Workflow | undefined;
  readonly #matches = (text: string): boolean => text.search(this.#pattern) >= 0;
  /** The variables whose values no model is given. */
  readonly keptFromModels = new Set<string>();

  /** A bare text is a secret that is only ever masked. */
  constructor(secrets: (Secret | string)[], workflow?: Workflow) {
    for (const given of secrets) {
      const secret =
        typeof given === 'string'
          ? { name: '', value: given, shortestLine: SHORTEST_SECRET, keptFromModels: true }
          : given;
      if (secret.keptFromModels) this.keptFromModels.add(secret.name);
      for (const [text, form] of formsOf(secret.value, secret.shortestLine)) {
        const known = this.#forms.get(text);
        if (!known || (secret.keptFromModels && !known.keptFromModels)) this.#forms.set(text, { ...secret, form });
      }
    }
    this.#pattern = patternOf(this.#forms.keys());
    this.#workflow = workflow;
  }

  /** For a message or a note, which no step works on. */
  text(text: string): string {
    return this.#forms.size === 0 ? text : text.replace(this.#pattern, (found) => (found === OPEN ? found : MASK));
  }

  /** How much of a text that is still being written can be masked now, whatever follows. */
  settledLength(text: string): number {
    let length = text.length;
    for (const form of this.#forms.keys()) {
      const first = form.charAt(0);
      let at = text.indexOf(first, text.length - form.length + 1);
      while (at >= 0 && !form.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
      if (at >= 0) length = Math.min(length, at);
    }
    for (const { index, 0: found } of text.matchAll(this.#pattern))
      if (index < length && index + found.length > length) return index;
    return length;
  }

  /** As `text`, but a name that the workflow itself gives to a node or a topic stays, as repairs go by it. */
  name(name: string): string {
    const masked = this.text(name);
    if (masked === name || !this.#workflow) return masked;
    const { nodes, skills } = this.#workflow;
    const isOwn =
      nodes.some(({ id }) => id === name) || skills.some((skill) => skill.name === name || skill.topics.includes(name));
    return isOwn ? name : masked;
  }

  /** Masks only what is kept from models. */
  promptText(text: string): string {
    if (this.keptFromModels.size === 0) return text;
    return text.replace(this.#pattern, (found) => (this.#forms.get(found)?.keptFromModels ? MASK : found));
  }

  /** The name of a variable that is kept from models, and whose value the text holds. */
  secretIn(text: string): string | undefined {
    for (const [found] of text.matchAll(this.#pattern)) {
      const secret = this.#forms.get(found);
      if (secret?.keptFromModels) return secret.name;
    }
    return undefined;
  }

  /** The stored form of a true value, from which `revealed` gets it back. The very same value if there is nothing to hide. */
  json<T>(value: T): T {
    return this.#replace(value, ({ name, value, form }) => referenceTo(name, value, form));
  }

  /** As `json`, for a record that is only ever shown. */
  masked<T>(value: T): T {
    return this.#replace(value, () => MASK);
  }

  #replace<T>(value: T, standIn: (secret: Secret & { form: string }) => string): T {
    if (this.#forms.size === 0) return verbatim(value);
    if (!holds(value, hasOpen) && !holds(value, this.#matches, true)) return value;
    const text = (written: string): string =>
      written.replace(this.#pattern, (found) => {
        const secret = this.#forms.get(found);
        return secret ? standIn(secret) : ESCAPED_OPEN;
      });
    const scalar = (item: Json): Json => {
      if (typeof item === 'string') return text(item);
      if (typeof item !== 'number' && typeof item !== 'bigint') return item;
      const digits = text(String(item));
      return digits === String(item) ? item : digits.includes(MASK) ? MASK : NUMBER + digits;
    };
    return mapJson(value as Json, scalar, text) as T;
  }
}

function secretsOf(readByWorkflow: Iterable<string>, settings: Settings): Secret[] {
  const { env, dotEnv } = settings;
  const among = (names: Iterable<string>, { hidden, fromModels }: typeof OWN_KEY): Secret[] =>
    [...names].flatMap((name) =>
      [...new Set([env[name], dotEnv[name]])]
        .filter((value): value is string => typeof value === 'string' && value.length >= hidden)
        .map((value) => ({ name, value, shortestLine: hidden, keptFromModels: value.length >= fromModels })),
    );
  return [
    ...among(readByWorkflow, READ_BY_WORKFLOW),
    ...among(keyVariables(settings), OWN_KEY),
    ...among(Object.keys(dotEnv), IN_DOT_ENV),
  ];
}

export function webhookSecretsOf({ triggers = [] }: Workflow): string[] {
  return triggers.flatMap((trigger) => (trigger.type === 'webhook' ? trigger.secretEnv : []));
}

/** Those that its templates read, and those that verify its webhooks. */
function secretsUsedBy(workflow: Workflow): string[] {
  return [...secretsReadBy(workflow), ...webhookSecretsOf(workflow)];
}

const redactors = new WeakMap<Settings, WeakMap<Workflow | Settings, Redactor>>();

/** Knows the settings' keys, the values in `.env`, and every secret that the workflow's templates read. */
export function redactorFor(workflow: Workflow | undefined, settings: Settings): Redactor {
  const known = redactors.get(settings) ?? new WeakMap<Workflow | Settings, Redactor>();
  let redactor = known.get(workflow ?? settings);
  if (!redactor) {
    redactor = new Redactor(secretsOf(workflow ? secretsUsedBy(workflow) : [], settings), workflow);
    redactors.set(settings, known.set(workflow ?? settings, redactor));
  }
  return redactor;
}

/** Knows the secrets of all these workflows, for a value that any of them may be given. */
export function redactorForAll(workflows: Workflow[], settings: Settings): Redactor {
  return new Redactor(secretsOf(new Set(workflows.flatMap(secretsUsedBy)), settings));
}

/** A stored value with the workflow's secrets hidden too. One that holds a secret which has changed stays as it is. */
export function storedFor(workflow: Workflow, stored: Json, settings: Settings): Json {
  const names = new Set(secretsUsedBy(workflow));
  let isWhole = true;
  const value = resolve(stored, (reference) => {
    const text = lookUp(reference, settings);
    names.add(reference.name);
    isWhole &&= text !== undefined;
    return text;
  });
  return isWhole ? new Redactor(secretsOf(names, settings)).json(value) : stored;
}
