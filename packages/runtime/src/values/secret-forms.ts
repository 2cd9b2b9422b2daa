import querystring from 'node:querystring';
import { eachText, tryParseJson } from './json-values.ts';

/** Shorter values turn up in ordinary text, so they cannot be hidden. */
export const SHORTEST_SECRET = 4;
const SHORTEST_IN_BASE64 = 8;
const SHORTEST_PART = 8;

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
const inUrl = (text: string): string => encodeURIComponent(Buffer.from(text).toString());
const inPercent = (unit: string): string => `%${unit.charCodeAt(0).toString(16).toUpperCase()}`;
const inHtml = (text: string, double: string, single: string): string =>
  text
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('"', double)
    .replaceAll("'", single);
const inUnicode = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** The part of its base64 that is the same whatever surrounds it, at one of three alignments (as in Basic auth). */
function inBase64(text: string, shift: number): string {
  if (text.length < SHORTEST_IN_BASE64) return '';
  const bytes = Buffer.from(' '.repeat(shift) + text);
  return bytes.toString('base64').slice(Math.ceil((shift * 4) / 3), Math.floor((bytes.length * 4) / 3));
}

/** As a parsed URL, and so an error of the network, gives it. One without a digit may be an ordinary word. */
const asHost = (text: string): string => (/^(?=.*\d)[\w.-]{8,}$/.test(text) ? text.toLowerCase() : '');

/** Stored references name these, so an encoding never changes under its name. */
const ENCODINGS: Record<string, (text: string) => string> = {
  plain: (text) => text,
  trim: (text) => text.trim(),
  json: inJson,
  slash: (text) => inJson(text).replaceAll('/', '\\/'),
  shell: (text) => text.replaceAll("'", "'\\''"),
  url: inUrl,
  path: (text) => inUrl(text).replaceAll('%2F', '/'),
  ascii: (text) => inJson(text).replace(/[^ -~]/g, inUnicode),
  go: (text) => inJson(text).replace(/[&<>]/g, inUnicode),
  html: (text) => inHtml(text, '&quot;', "'"),
  form: (text) => new URLSearchParams({ '': text }).toString().slice(1),
  // What the filters `escape`, `url_encode`, `cgi_escape` and `uri_escape` give.
  xml: (text) => inHtml(text, '&#34;', '&#39;'),
  plus: (text) => inUrl(text).replaceAll('%20', '+'),
  cgi: (text) =>
    inUrl(text)
      .replaceAll('%20', '+')
      .replace(/[!'()*]/g, inPercent),
  uri: (text) => encodeURI(Buffer.from(text).toString()).replace(/%5[BD]/g, decodeURIComponent),
  host: asHost,
  base0: (text) => inBase64(text, 0),
  base1: (text) => inBase64(text, 1),
  base2: (text) => inBase64(text, 2),
};

/** What a program takes out of a value and may show by itself: the texts in JSON, or the password in a URL. */
function partsOf(value: string): string[] {
  const parts: string[] = [];
  const parsed = tryParseJson(value);
  if (typeof parsed === 'object') eachText(parsed, (text) => parts.push(text, ...text.split('\n')));
  const password = /^[\w+.-]+:\/\/[^/:@]*:([^/]+)@/.exec(value)?.[1];
  if (password) parts.push(password, querystring.unescape(password));
  // A password such as `postgres` in a local URL is also the name of its scheme, user or database.
  return parts.filter((part) => part.length >= SHORTEST_PART && !(password && value.split(part).length > 2));
}

/** The whole value, its lines, and its parts. A key on one line often spells its breaks as `\n`. */
function piecesOf(value: string): string[] {
  return [value, ...value.split(/\n|\\n/).map((line) => line.trim()), ...partsOf(value)];
}

/** Each text by which a value, or a line of it, can be known, with the name of that form. */
export function formsOf(value: string, shortestLine: number): [text: string, form: string][] {
  return piecesOf(value)
    .flatMap((piece, line) =>
      piece.length < shortestLine
        ? []
        : Object.entries(ENCODINGS).map(([name, encode]): [string, string] => [encode(piece), `${name}.${line}`]),
    )
    .filter(([text]) => text.length >= SHORTEST_SECRET);
}

export function inForm(value: string, form: string): string | undefined {
  const [name = '', line] = form.split('.');
  const piece = piecesOf(value)[Number(line)];
  return piece === undefined ? undefined : ENCODINGS[name]?.(piece);
}
