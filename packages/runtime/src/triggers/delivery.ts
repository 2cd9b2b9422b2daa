// A webhook's request, and what templates may see of it.
import { isJsonObject, type Json, ReweaveError } from '@reweave/engine';
import { checkNesting, tryParseJson, type ValueLimits } from '../values/json-values.ts';

export interface Delivery {
  /** By their names in lower case. */
  headers: Record<string, string | undefined>;
  /** Byte for byte as it was signed. */
  body: Buffer;
}

const CREDENTIAL = /signature|authorization|cookie|token|secret|password|api-?key|assertion|jwt/i;

/** Templates never see such a header, so it cannot reach the store. */
export function isWithheld(header: string): boolean {
  return CREDENTIAL.test(header);
}

export function headersOf({ headers }: Delivery): Json {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !isWithheld(name))) as Json;
}

function parse(text: string, type: string): Json {
  if (text.trim() === '') return {};
  const value = tryParseJson(text);
  if (value !== undefined) return value;
  if (/json/i.test(type)) throw new ReweaveError('BAD_USER_INPUT', 'The body is not valid JSON.');
  if (!/^application\/x-www-form-urlencoded/i.test(type)) return text;
  const form = Object.fromEntries(new URLSearchParams(text));
  // GitHub and Slack send JSON as the one field of a form.
  const payload = Object.keys(form).length === 1 ? tryParseJson(form.payload ?? '') : undefined;
  return isJsonObject(payload) ? payload : form;
}

/** JSON, the fields of a form, or else text. */
export function bodyOf({ headers, body }: Delivery, limits: ValueLimits): Json {
  const value = parse(body.toString('utf8'), headers['content-type'] ?? '');
  checkNesting(value, 'The body', limits);
  return value;
}
