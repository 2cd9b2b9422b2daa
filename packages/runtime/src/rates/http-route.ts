// Which calls share a pace. Those that do wait for each other's refusals, so calls that a service counts apart must not.
import { hash } from 'node:crypto';
import type { Redactor } from '../values/redactor.ts';
import { resolve } from '../values/references.ts';

/** Parts such as `/api/v2`, which all of a service's paths may start with, and the first word after them. */
const PATH_START = /^(?:\/(?:api|rest|v\d+(?:\.\d)?)(?=\/|$))*(?:\/[a-z][a-z_.-]*(?=\/|$))?/i;
const AUTHORITY = /^\s*\w+:[/\\]*([^/\\?#]*)/;
const KEY_HEADER = /^authorization$|api[_-]?key|(access|auth|private)[_-]?token/i;

/**
 * The start of the path, as far as the workflow spells it out, since a service often limits `/search` apart from
 * `/orders`. A word that a template fills in, or that holds a digit, would make each call a route.
 */
function pathOf(url: string, written: string): string {
  const [start = ''] = PATH_START.exec(new URL(url).pathname) ?? [];
  const spelled = new Set(written.replace(AUTHORITY, '').match(/\/[^/?#]*/g));
  const words = start.match(/\/[^/]*/g) ?? [];
  return words.slice(0, words.findLastIndex((word) => spelled.has(word)) + 1).join('');
}

function secretsIn(texts: string[], redactor: Redactor): string[] {
  const names = new Set<string>();
  resolve(redactor.json(texts), ({ name }) => void names.add(name));
  return [...names].sort();
}

/** The names of the secrets that are sent. Any other key is told by a digest, which is too short to find it by. */
function keysOf(url: string, headers: Record<string, string>, redactor: Redactor): string[] {
  const names = secretsIn([url, ...Object.values(headers)], redactor);
  const others = Object.entries(headers)
    .filter(([name, value]) => KEY_HEADER.test(name) && redactor.text(value) === value)
    .map(([, value]) => value);
  if (others.length === 0) return names;
  return [...names, `key ${hash('sha256', others.sort().join('\n')).slice(0, 4)}`];
}

/** Such as `http:example.com/v1/orders (SHOP_KEY)`. `written` is the template of `url`. It holds no secret. */
export function routeOf(url: string, written: string, headers: Record<string, string>, redactor: Redactor): string {
  // Masked first: a secret may be the whole URL, with a host that is all there is to know.
  const masked = redactor.text(url).trim();
  const [, host = masked.split(/[/?#]/, 1)[0] as string] = AUTHORITY.exec(masked) ?? [];
  const place = host.toLowerCase() + redactor.text(pathOf(url, written));
  const keys = keysOf(url, headers, redactor);
  return `http:${place}${keys.length > 0 ? ` (${keys.join(', ')})` : ''}`;
}
