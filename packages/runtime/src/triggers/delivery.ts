// A webhook's request, and what templates may see of it.
import querystring from 'node:querystring';
import { isJsonObject, type Json, ReweaveError } from '@reweave/engine';
import { checkNesting, tryParseJson, type ValueLimits } from '../values/json-values.ts';

export interface Delivery {
  /** By their names in lower case. */
  headers: Record<string, string | undefined>;
  /** Byte for byte as it was signed. */
  body: Buffer;
}

const CREDENTIAL = /signature|authorization|\bauth\b|cookie|token|secret|password|api-?key|assertion|jwt/i;

/** Templates never see such a header, so it cannot reach the store. */
export function isWithheld(header: string): boolean {
  return CREDENTIAL.test(header);
}

export function headersOf({ headers }: Delivery): Json {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !isWithheld(name))) as Json;
}

function textOf(body: Buffer, type: string): string {
  const [, charset = 'utf-8'] = /;\s*charset="?([\w-]{1,40})/i.exec(type) ?? [];
  try {
    return new TextDecoder(charset, { fatal: true }).decode(body);
  } catch {
    throw new ReweaveError('BAD_USER_INPUT', `The body is not ${charset} text. Send UTF-8, or name its charset.`);
  }
}

function parse(text: string, type: string): Json {
  if (text.trim() === '') return {};
  const value = tryParseJson(text);
  if (value !== undefined) return value;
  if (/json/i.test(type)) throw new ReweaveError('BAD_USER_INPUT', 'The body is not valid JSON.');
  if (!/^application\/x-www-form-urlencoded/i.test(type)) return text;
  const form = { ...querystring.parse(text, '&', '=', { maxKeys: 0 }) } as Record<string, string | string[]>;
  // GitHub and Slack send JSON as the one field of a form.
  const payload = Object.keys(form).length === 1 ? tryParseJson(String(form.payload ?? '')) : undefined;
  return isJsonObject(payload) ? payload : form;
}

/** JSON, the fields of a form, or else text. */
export function bodyOf({ headers, body }: Delivery, limits: ValueLimits): Json {
  const type = headers['content-type'] ?? '';
  const value = parse(textOf(body, type), type);
  checkNesting(value, 'The body', limits);
  return value;
}
