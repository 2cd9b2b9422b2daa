import { type Json, merged } from '@reweave/engine';
import { quote, suggest } from '../files/wording.ts';
import { asText, mapJson, tooLarge, type ValueLimits } from '../values/json-values.ts';
import { compile, isTemplate, liquidMessageOf } from './compile.ts';
import { NOW } from './filters.ts';
import { Inserted, liquid, SKIPPED } from './liquid.ts';
import { missingIn, pathsBehind, Unfit } from './unfit.ts';

const LONGEST_RENDER_MS = 5000;
/** Liquid counts what its filters and ranges allocate, in characters and items. */
const ALLOCATION_FACTOR = 4;

/** What a template is rendered with. */
export interface Scope {
  names: Record<string, unknown>;
  limits: ValueLimits;
  /** What `"now"` and `"today"` stand for. Default: the present. */
  now?: number;
  /** The keys of `needs` that were skipped. Any path into one reads as null. */
  skipped?: string[];
  /** Throws if the secret is not set, or not to be read. */
  secret(name: string): string;
}

/** A stretch of a rendered template: the author's own text, or an expression's value as text. */
export interface Segment {
  text: string;
  inserted: boolean;
  isNull?: boolean;
}

function evaluate(template: string, scope: Scope, write: (value: unknown) => void): void {
  const { library, engine, Context } = liquid();
  const { parts, reads } = compile(template);
  const secrets = Object.fromEntries(
    reads.flatMap(({ name, key }) => (name === 'secrets' && key ? [[key, scope.secret(key)]] : [])),
  );
  const bounds = {
    sync: true,
    renderLimit: LONGEST_RENDER_MS,
    memoryLimit: scope.limits.valueBytes * ALLOCATION_FACTOR,
  };
  const context = new Context(merged(scope.names, { secrets }), engine.options, bounds, { liquid: engine });
  context.setRegister(NOW, scope.now ?? Date.now());
  context.setRegister(SKIPPED, scope.skipped ?? []);
  try {
    library.toValueSync(engine.renderer.renderTemplates(parts, context, { buffer: '', write }));
  } catch (error) {
    const cause = liquidMessageOf(error);
    const message = `The template ${quote(template)} cannot be rendered: ${explain(cause, scope)}`;
    throw new Unfit(message, pathsBehind(cause, template));
  }
}

function explain(cause: string, { names }: Scope): string {
  const path = missingIn(cause)?.split('.');
  if (!path) return cause.endsWith('.') ? cause : `${cause}.`;
  const parent = path.slice(0, -1).reduce<unknown>((value, key) => Object(value)[key], names);
  const known = typeof parent === 'object' && !Array.isArray(parent) ? Object.keys(parent ?? {}) : [];
  return `there is no ${path.join('.')}.${suggest(path.at(-1) ?? '', known)}`;
}

export function renderPieces(template: string, scope: Scope): Segment[] {
  if (!isTemplate(template)) return [{ text: template, inserted: false }];
  const pieces: Segment[] = [];
  let length = 0;
  evaluate(template, scope, (value) => {
    const inserted = value instanceof Inserted;
    const text = inserted ? String(value) : asText(value);
    length += text.length;
    if (length > scope.limits.valueBytes) throw tooLarge('its text', scope.limits);
    // The author's own text is never empty. An expression that ends in a filter such as `url_encode` may be.
    pieces.push({ text, inserted: inserted || text === '', isNull: inserted && value.value === null });
  });
  return pieces;
}

export function renderText(template: string, scope: Scope): string {
  return renderPieces(template, scope)
    .map(({ text }) => text)
    .join('');
}

export function renderTexts(templates: Record<string, string>, scope: Scope): Record<string, string> {
  return Object.fromEntries(Object.entries(templates).map(([name, template]) => [name, renderText(template, scope)]));
}

/** Renders every string in a value. One that is a single expression becomes that expression's value. */
export function renderJson(value: Json, scope: Scope): Json {
  return mapJson(value, (scalar) => {
    if (typeof scalar !== 'string' || !isTemplate(scalar)) return scalar;
    if (!compile(scalar).isExpression) return renderText(scalar, scope);
    let result: unknown;
    evaluate(scalar, scope, (written) => {
      result = written instanceof Inserted ? written.value : written;
    });
    return (result ?? null) as Json;
  });
}
