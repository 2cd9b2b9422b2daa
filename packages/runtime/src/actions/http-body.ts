import { type FileValue, isFileValue, isJsonObject, type Json, refuseInput, stringifyJson } from '@reweave/engine';
import { quote } from '../files/wording.ts';
import { compile, isTemplate } from '../templates/compile.ts';
import { renderJson, renderPieces, type Scope, type Segment } from '../templates/render.ts';
import { asText, tryParseJson } from '../values/json-values.ts';

export const JSON_TYPE = /^[^;]*[/+]json\s*(;|$)/i;
const JSON_LINES_TYPE = /^[^;]*(ndjson|jsonl)/i;
const FORM_TYPE = /x-www-form-urlencoded/i;
const XML_TYPE = /^[^;]*[/+]xml\s*(;|$)/i;
const OPENS_AS_JSON = /^\s*(\{\s*"|\[\s*(\{\s*)?")/;
const MARKUP = /<|&(?!#?\w+;)/;

export interface Body {
  content: string | FileValue;
  /** The text, or the value that it spells if it was written as one and goes as JSON. */
  shown: Json;
  /** Its content type, if the author gave none. A file's is on record in the store. */
  type?: string;
}

/** Renders a body for its content type, in such a way that no value can change the body's structure. */
export function renderBody(written: Json, type: string | undefined, scope: Scope): Body {
  const isText = typeof written === 'string' && !(isTemplate(written) && compile(written).isExpression);
  const value = isText ? textOf(written, type, scope) : renderJson(written, scope);
  if (typeof value === 'string') {
    if (JSON_TYPE.test(type ?? '') && value !== '' && value !== written && tryParseJson(value) === undefined)
      refuseInput(
        'The body is declared as JSON, and is not valid JSON. Write it as a mapping, or add | json to a text.',
      );
    return { content: value, shown: value, type: 'text/plain;charset=UTF-8' };
  }
  if (isFileValue(value)) return { content: value, shown: value };
  if (/^\s*multipart\//i.test(type ?? '')) refuseInput('A mapping cannot be sent as multipart. Send JSON or a form.');
  if (!FORM_TYPE.test(type ?? '')) return { content: stringifyJson(value), shown: value, type: 'application/json' };
  if (!isJsonObject(value)) refuseInput('A form is written as a mapping of its fields.');
  const text = new URLSearchParams(Object.entries(value).flatMap(([name, item]) => fieldsOf(name, item))).toString();
  return { content: text, shown: text, type: 'application/x-www-form-urlencoded' };
}

/** One field a value: `to=a&to=b` for a list, and `card[name]=a` or `lines[0][sku]=a` for what is nested. */
function fieldsOf(name: string, value: Json): [string, string][] {
  if (typeof value !== 'object' || value === null) return [[name, asText(value)]];
  const isFlatList = Array.isArray(value) && value.every((item) => typeof item !== 'object' || item === null);
  return Object.entries(value).flatMap(([key, item]) => fieldsOf(isFlatList ? name : `${name}[${key}]`, item));
}

function textOf(template: string, type: string | undefined, scope: Scope): string {
  const pieces = renderPieces(template, scope);
  const skeleton = pieces.map(({ text, inserted }) => (inserted ? '?' : text)).join('');
  const isJson = type === undefined ? OPENS_AS_JSON.test(skeleton) : JSON_TYPE.test(type) || JSON_LINES_TYPE.test(type);
  if (isJson) return jsonOf(pieces, template);
  if (XML_TYPE.test(type ?? '')) checkXml(pieces, template);
  const isForm = FORM_TYPE.test(type ?? '');
  const escaped = (text: string): string => new URLSearchParams({ '': text }).toString().slice(1);
  return pieces.map(({ text, inserted }) => (inserted && isForm ? escaped(text) : text)).join('');
}

/** Between quotes a value is escaped. Elsewhere it must be one JSON value by itself. */
function jsonOf(pieces: Segment[], template: string): string {
  let inString = false;
  const texts = pieces.map(({ text, inserted, isNull }) => {
    if (!inserted) {
      for (const [token] of text.matchAll(/\\.|"/g)) if (token === '"') inString = !inString;
      return text;
    }
    if (inString) return stringifyJson(text).slice(1, -1);
    if (isNull) return 'null';
    if (tryParseJson(text) !== undefined) return text;
    return refuseInput(
      `The body ${quote(template)} would hold text outside quotes. Put quotes around it, or add | json.`,
    );
  });
  return texts.join('');
}

/** Whether a value is text or markup is for the author to say. */
function checkXml(pieces: Segment[], template: string): void {
  let place: 'text' | 'tag' | 'data' = 'text';
  for (const { text, inserted } of pieces) {
    if (!inserted) {
      for (const [token] of text.matchAll(/<!\[CDATA\[|\]\]>|[<>]/g)) {
        if (place === 'data') place = token === ']]>' ? 'text' : 'data';
        else place = token === '<' ? 'tag' : token === '<![CDATA[' ? 'data' : 'text';
      }
    } else if (place === 'data' ? text.includes(']]>') : MARKUP.test(text) || (place === 'tag' && /["']/.test(text))) {
      refuseInput(
        `A value in the body ${quote(template)} would be read as XML. Add | xml_escape, or | raw if it is XML.`,
      );
    }
  }
}
