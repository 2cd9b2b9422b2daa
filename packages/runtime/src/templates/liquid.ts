import { createRequire } from 'node:module';
import type * as LiquidJs from 'liquidjs';
import { asText } from '../values/json-values.ts';

const FILE_TAGS = ['include', 'render', 'layout', 'block'];

/** These would read a list or an object as `[object Object]`, or run its items together. */
const TEXT_FILTERS = `append prepend upcase downcase capitalize strip lstrip rstrip strip_newlines squish remove
  remove_first remove_last replace replace_first replace_last split truncate truncatewords normalize_whitespace escape
  escape_once xml_escape newline_to_br strip_html url_encode url_decode cgi_escape uri_escape slugify number_of_words
  base64_encode base64_decode sha256 hmac_sha256`.split(/\s+/);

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
type Filter = (this: unknown, ...values: unknown[]) => unknown;

let loaded: { library: Library; engine: LiquidJs.Liquid } | undefined;

/** Liquid, made strict and kept away from files. It is loaded when a first template is met. */
export function liquid(): { library: Library; engine: LiquidJs.Liquid } {
  if (!loaded) {
    const library: Library = createRequire(import.meta.url)('liquidjs');
    loaded = { library, engine: createEngine(library) };
  }
  return loaded;
}

function createEngine(library: Library): LiquidJs.Liquid {
  const engine = new library.Liquid({
    strictVariables: true,
    strictFilters: true,
    lenientIf: true,
    ownPropertyOnly: true,
    outputEscape(this: { context: LiquidJs.Context }, given: unknown): string {
      const value = library.toValue(given);
      // Liquid does not count what `capture` gathers.
      if (typeof value === 'string') this.context.memoryLimit.use(value.length);
      return new Inserted(value) as unknown as string;
    },
  });
  for (const name of FILE_TAGS) delete engine.tags[name];

  const flatten = (given: unknown): unknown => {
    const value = library.toValue(given);
    return typeof value === 'object' && value !== null ? asText(value) : value;
  };
  for (const name of TEXT_FILTERS) {
    const filter = engine.filters[name] as Filter;
    const handler: Filter = function (...values) {
      return filter.apply(this, values.map(flatten));
    };
    // What the author has escaped is not escaped again in a URL.
    engine.registerFilter(name, { handler, raw: name === 'url_encode' });
  }
  const join = engine.filters.join as Filter;
  engine.registerFilter('join', function (items: unknown, ...rest: unknown[]) {
    return join.call(this, Array.isArray(items) ? items.map(flatten) : flatten(items), ...rest);
  });
  return engine;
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
