import { isJsonObject, type Json, type JsonObject, ReweaveError, stringifyJson } from '@reweave/engine';
import { pointerTo, standardise, subschemas } from './dialects.ts';
import { firstFault, type Validator } from './validator.ts';

/** Deeper than `limits.nesting` can be. */
const DEEPEST = 401;

/** The value with each absent property that has a `default` filled in, at any depth. The schema must be usable. */
export function withDefaults(schema: Json | undefined, value: Json): Json {
  if (schema === undefined || !stringifyJson(schema).includes('"default":')) return value;
  return new Defaults(schema).fill(value, '');
}

/** The schemas within one are known here by their pointers. */
class Defaults {
  readonly #schemas = new Map<string, JsonObject>();
  readonly #pointersByRef = new Map<Json | undefined, string>();
  readonly #validatorAt: (pointer: string) => Validator;

  constructor(written: Json) {
    const root = structuredClone(written);
    standardise(root);
    this.#validatorAt = firstFault(written);
    for (const [schema, pointer] of subschemas(root)) {
      this.#schemas.set(pointer, schema);
      const refs = [
        `#${pointer}`,
        `#${decodeURIComponent(pointer)}`,
        schema.$id,
        schema.$anchor && `#${schema.$anchor}`,
      ];
      for (const ref of refs) if (ref) this.#pointersByRef.set(ref, pointer);
    }
  }

  fill(value: Json, pointer: string, depth = 0): Json {
    if (typeof value !== 'object' || value === null) return value;
    if (depth > DEEPEST) throw new ReweaveError('BAD_USER_INPUT', "The schema's defaults hold each other without end.");
    return this.#applying(pointer, value).reduce<Json>((filled, at) => this.#fillBy(at, filled, depth + 1), value);
  }

  #fits(value: Json, pointer: string): boolean {
    return this.#validatorAt(pointer)(value).length === 0;
  }

  /** This schema and those that it brings to bear on the same value. With no value, those that bear on any. */
  #applying(pointer: string, value?: Json): string[] {
    const found = new Set([pointer]);
    for (const at of found) {
      const schema = this.#schemas.get(at) ?? {};
      const listed = (key: string): string[] => Object.keys(schema[key] ?? []).map((index) => `${at}/${key}/${index}`);
      const inner = [this.#pointersByRef.get(schema.$ref), ...listed('allOf')];
      if (value !== undefined) {
        inner.push(this.#branchFor(value, listed('anyOf')), this.#branchFor(value, listed('oneOf')));
        if ('if' in schema) inner.push(`${at}/${this.#fits(this.#completed(value, at), `${at}/if`) ? 'then' : 'else'}`);
      }
      for (const each of inner) if (each !== undefined) found.add(each);
    }
    return [...found].filter((at) => this.#schemas.has(at));
  }

  /** A generator may list a property as required because it has a default, so a branch may fit only with its own. */
  #branchFor(value: Json, branches: string[]): string | undefined {
    return (
      branches.find((at) => this.#fits(value, at)) ?? branches.find((at) => this.#fits(this.#completed(value, at), at))
    );
  }

  /** With the defaults of its own properties, and none from further down. */
  #completed(value: Json, pointer: string): Json {
    if (!isJsonObject(value)) return value;
    const added = this.#applying(pointer).flatMap((at) =>
      Object.keys(this.#schemas.get(at)?.properties ?? {})
        .filter((name) => !Object.hasOwn(value, name))
        .map((name) => [name, this.#defaultOf(pointerTo(at, 'properties', name))] as const)
        .filter(([, given]) => given !== undefined),
    );
    return added.length > 0 ? ({ ...value, ...Object.fromEntries(added) } as JsonObject) : value;
  }

  #defaultOf(pointer: string): Json | undefined {
    const defaults = this.#applying(pointer).map((at) => this.#schemas.get(at)?.default);
    const given = defaults.find((each) => each !== undefined);
    // Pydantic writes `default: null` for a field that may be left out, even if it may not be null.
    return given === null && !this.#fits(null, pointer) ? undefined : given;
  }

  #fillBy(pointer: string, value: Json, depth: number): Json {
    const { items, prefixItems, properties = {}, patternProperties = {} } = this.#schemas.get(pointer) as JsonObject;
    if (Array.isArray(value)) {
      const [tuple, first, rest] = Array.isArray(items)
        ? [items, 'items', 'additionalItems']
        : [(prefixItems ?? []) as Json[], 'prefixItems', 'items'];
      return value.map((item, index) =>
        this.fill(item, `${pointer}/${index < tuple.length ? `${first}/${index}` : rest}`, depth),
      );
    }
    const schemasOf = (name: string): string[] => {
      const matching = Object.keys(patternProperties as JsonObject)
        .filter((pattern) => firstFault({ pattern })()(name).length === 0)
        .map((pattern) => pointerTo(pointer, 'patternProperties', pattern));
      if (Object.hasOwn(properties as JsonObject, name)) matching.push(pointerTo(pointer, 'properties', name));
      return matching.length > 0 ? matching : [`${pointer}/additionalProperties`];
    };
    return Object.fromEntries(
      Object.entries(this.#completed(value, pointer) as JsonObject).map(([name, item]) => [
        name,
        typeof item === 'object'
          ? schemasOf(name).reduce<Json>((filled, at) => this.fill(filled, at, depth), item)
          : item,
      ]),
    );
  }
}
