import { createRequire } from 'node:module';
import type * as LiquidJs from 'liquidjs';
import { isMapping } from '../files/spelled.ts';
import { asText } from '../values/json-values.ts';
import { registerFilters } from './filters.ts';
import { operatorsOf } from './operators.ts';

const FILE_TAGS = ['include', 'render', 'layout', 'block'];

/** The register of a template's context that holds the keys of `needs` that were skipped. */
export const SKIPPED = 'skipped';

/** What an expression gave, as opposed to what the author wrote around it. */
export class Inserted {
  readonly value: unknown;

  constructor(value: unknown) {
    this.value = value;
  }

  toString(): string {
    return asText(this.value);
  }
}

type Library = typeof LiquidJs;

interface Loaded {
  library: Library;
  engine: LiquidJs.Liquid;
  Context: Library['Context'];
}

let loaded: Loaded | undefined;

/** Liquid, made strict and kept away from files. It is loaded when a first template is met. */
export function liquid(): Loaded {
  if (!loaded) {
    const library: Library = createRequire(import.meta.url)('liquidjs');
    loaded = { library, engine: createEngine(library), Context: strictContext(library) };
  }
  return loaded;
}

function createEngine(library: Library): LiquidJs.Liquid {
  const engine = new library.Liquid({
    strictVariables: true,
    strictFilters: true,
    lenientIf: true,
    ownPropertyOnly: true,
    operators: operatorsOf(library),
    outputEscape(this: { context: LiquidJs.Context }, given: unknown): string {
      const value = library.toValue(given);
      // Liquid does not count what `capture` gathers.
      if (typeof value === 'string') this.context.memoryLimit.use(value.length);
      return new Inserted(value) as unknown as string;
    },
  });
  for (const name of FILE_TAGS) delete engine.tags[name];
  registerFilters(engine, library);
  return engine;
}

function strictContext(library: Library): Library['Context'] {
  return class StrictContext extends library.Context {
    /** What a skipped node's default lacks is null, as all of a node with no default is. */
    override _get(path: Parameters<LiquidJs.Context['_get']>[0]): ReturnType<LiquidJs.Context['_get']> {
      const isSkipped = path[0] === 'needs' && this.getRegister<unknown[] | undefined>(SKIPPED)?.includes(path[1]);
      if (!isSkipped) return super._get(path);
      return library.toValueSync(this._getFromScope(this.getAll(), path, false)) ?? null;
    }

    /** In Liquid's own, a mapping that has no `size` gives the number of its keys. */
    override readProperty(...[holder, key]: Parameters<LiquidJs.Context['readProperty']>): unknown {
      const lacksSize = library.toValue(key) === 'size' && isMapping(holder) && !Object.hasOwn(holder, 'size');
      return lacksSize ? undefined : super.readProperty(holder, key);
    }

    override spawn(scope?: object): LiquidJs.Context {
      return Object.setPrototypeOf(super.spawn(scope), StrictContext.prototype);
    }
  };
}

/** Stands in for a value that is not at hand. It and each of its properties read as a note in brackets. */
export function placeholder(note: string): unknown {
  return new (class extends liquid().library.Drop {
    override valueOf(): string {
      return `[${note}]`;
    }

    override liquidMethodMissing(key: string | number): unknown {
      return placeholder(`${key} of ${note}`);
    }
  })();
}
