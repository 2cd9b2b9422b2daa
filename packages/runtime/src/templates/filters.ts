import { stringifyJson } from '@reweave/engine';
import type * as LiquidJs from 'liquidjs';
import { sha256 } from '../store/chain.ts';
import { asText } from '../values/json-values.ts';
import { ARITHMETIC, exactSum } from './arithmetic.ts';
import { momentOf } from './dates.ts';
import { standInFor } from './file-path.ts';
import { strftime } from './strftime.ts';

/** These would read a list or an object as `[object Object]`, or run its items together. */
const TEXT_FILTERS = `append prepend upcase downcase capitalize strip lstrip rstrip strip_newlines squish remove
  remove_first remove_last replace replace_first replace_last split truncate truncatewords normalize_whitespace escape
  escape_once xml_escape newline_to_br strip_html url_encode url_decode cgi_escape uri_escape slugify number_of_words
  base64_encode base64_decode sha256 hmac_sha256`.split(/\s+/);
/** What the author has escaped is not escaped again in a URL or a form. */
const URL_FILTERS = ['url_encode', 'cgi_escape'];
const DEFAULT_DATE_FORMAT = '%A, %B %-e, %Y at %-l:%M %P %z';

/** The register of a template's context that holds what `"now"` is. */
export const NOW = 'now';

type Call = { context: LiquidJs.Context };
type Filter = (this: Call, ...values: unknown[]) => unknown;

// Liquid gives the default for a register that holds 0.
const nowIn = ({ context }: Call): number => context.getRegister(NOW, 0);

function spelledDate(month: string, type: unknown, style: unknown): string {
  if (type !== 'ordinal') return `%d ${month} %Y`;
  return style === 'US' ? `${month} %-d%q, %Y` : `%-d%q ${month} %Y`;
}

/** Replaces the filters that would guess, lose digits, or depend on the machine. */
export function registerFilters(engine: LiquidJs.Liquid, { toValue, toValueSync }: typeof LiquidJs): void {
  const builtIn = { ...engine.filters } as Record<string, Filter>;
  const register = (name: string, filter: Filter): void => {
    const handler: Filter = function (...values) {
      return filter.apply(this, values.map(toValue));
    };
    engine.registerFilter(name, { handler, raw: URL_FILTERS.includes(name) });
  };
  const textOf = (given: unknown): unknown => {
    const value = toValue(given);
    return typeof value === 'object' && value !== null ? asText(value) : value;
  };

  for (const name of TEXT_FILTERS) {
    register(name, function (...values) {
      return builtIn[name]?.apply(this, values.map(textOf));
    });
  }
  register('join', function (items, ...rest) {
    return builtIn.join?.call(this, Array.isArray(items) ? items.map(textOf) : textOf(items), ...rest);
  });
  register('flatten', function (lists) {
    if (!Array.isArray(lists) || !lists.every(Array.isArray)) throw new Error('flatten takes a list of lists');
    // Counted before it is built, as a short list may hold one long list many times.
    for (const list of lists) this.context.memoryLimit.use(list.length);
    return lists.flat();
  });
  register('path', standInFor);
  register('default', (value, fallback) => value ?? fallback);
  for (const name of ['json', 'jsonify', 'inspect']) {
    register(name, function (value, indent) {
      const text = stringifyJson(value, indent as number | undefined);
      this.context.memoryLimit.use(text.length);
      return text;
    });
  }

  for (const [name, filter] of ARITHMETIC) register(name, filter);
  register('sum', function (items, property) {
    const values = property === undefined ? items : toValueSync(builtIn.map?.call(this, items, property));
    return exactSum(Array.isArray(values) ? values : [values]);
  });
  for (const name of Object.keys(builtIn).filter((each) => each.endsWith('_exp'))) {
    register(name, function (items, item, expression) {
      if (/(?<![\w"'.])\d{16}/.test(asText(expression)))
        throw new Error(`a long integer would be rounded inside ${name}. Give it a name with {% assign %}`);
      return builtIn[name]?.call(this, items, item, expression);
    });
  }

  const registerDate = (name: string, formatOf: (...given: unknown[]) => [format: string, zone?: unknown]): void =>
    register(name, function (value, ...given) {
      if (value === null || value === undefined) return null;
      const [format, zone] = formatOf(...given);
      const text = strftime(momentOf(value, zone, nowIn(this)), format);
      this.context.memoryLimit.use(text.length);
      return text;
    });
  registerDate('date', (format, zone) => [asText(format ?? DEFAULT_DATE_FORMAT), zone]);
  registerDate('date_to_xmlschema', () => ['%FT%T%:z']);
  registerDate('date_to_rfc822', () => ['%a, %d %b %Y %T %z']);
  registerDate('date_to_string', (type, style) => [spelledDate('%b', type, style)]);
  registerDate('date_to_long_string', (type, style) => [spelledDate('%B', type, style)]);

  // The draw follows from the time and the node, so that an action that a person has approved renders the same again.
  register('sample', function (value, count = 1) {
    const items: unknown[] = Array.isArray(value) ? value : [...asText(value)];
    this.context.memoryLimit.use(items.length);
    const seed = `${nowIn(this)} ${Object(this.context.environments).nodeId}`;
    const lots = items.map((item, index) => ({ item, lot: sha256(`${seed} ${index}`) }));
    const drawn = lots.sort((a, b) => (a.lot < b.lot ? -1 : 1)).map(({ item }) => item);
    return count === 1 ? drawn[0] : drawn.slice(0, Number(count));
  });
}
