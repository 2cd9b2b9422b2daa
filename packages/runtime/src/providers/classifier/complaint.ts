import { STATUS_CODES } from 'node:http';
import { isJsonObject, type Json, type JsonObject } from '@reweave/engine';
import { tryParseJson } from '../../values/json-values.ts';
import { fieldAt, fieldsOf, type ProviderReply } from './reply.ts';

/** An error in a reply, flattened for the rules to read. */
export interface Complaint {
  /** The reply's status, or the one named by an error inside a 200. 0 if there is none. */
  status: number;
  /** With those that a gateway passes on inside the error. */
  headers: Record<string, string>;
  /** All that it says, less links, in lower case and with a space for each `_` and `-`. */
  words: string;
  /** As it was written, one `key: value` a line. */
  text: string;
  /** The provider's own sentence. */
  message: string;
  /** A web page, which comes from something in front of the API. */
  isPage: boolean;
}

const READ_LENGTH = 8_000;
const ERROR_PATHS = ['error', 'response.error', 'choices.error', 'errors'];
const MESSAGE_KEYS = ['message', 'msg', 'detail', 'error', 'raw', ''];
const STATUS_KEYS = ['code', 'status', 'status_code', 'http_status_code', 'statusCode'];

function isFilled(value: Json | undefined): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

function errorIn(document: JsonObject): Json | undefined {
  if (document.type === 'error' || document.object === 'error') return document;
  return ERROR_PATHS.map((path) => fieldAt(document, path)).find(isFilled);
}

function messageOf(fields: [string, string][]): string | undefined {
  const key = MESSAGE_KEYS.find((name) => fields.some(([field, value]) => field === name && value.trim()));
  const said = fields.filter(([field]) => field === key || field === 'raw').map(([, value]) => value);
  return key === undefined ? undefined : [...new Set(said)].join(': ');
}

/** Absent for a successful status with no error in its body. */
export function complaintOf(reply: ProviderReply, documents: JsonObject[]): Complaint | undefined {
  const refused = reply.status >= 300;
  const error = documents.map(errorIn).find(isFilled);
  if (!refused && error === undefined) return undefined;
  const source = (refused ? (tryParseJson(reply.body) ?? error ?? reply.body) : error) ?? null;
  const isPage = typeof source === 'string' && /^\s*</.test(source);
  const fields = fieldsOf(isPage ? (/<title>([^<]*)/i.exec(reply.body)?.[1] ?? '') : source);
  const text = fields
    .map(([key, value]) => `${key}: ${value.slice(0, READ_LENGTH)}`)
    .join('\n')
    .slice(0, READ_LENGTH);
  const named = fields.find(([key, value]) => STATUS_KEYS.includes(key) && /^[45]\d\d$/.test(value));
  const status = refused ? reply.status : Number(named?.[1] ?? 0);
  const passedOn = fieldAt(error, 'metadata.headers');
  const inner = isJsonObject(passedOn) ? fieldsOf(passedOn).map(([name, value]) => [name.toLowerCase(), value]) : [];
  return {
    status,
    headers: { ...Object.fromEntries(inner), ...reply.headers },
    words: fields
      .map(([, value]) => value)
      .join('\n')
      .slice(0, READ_LENGTH)
      .toLowerCase()
      .replace(/https?:\/\/\S+/g, '')
      .replace(/[_-]/g, ' '),
    text,
    message: messageOf(fields) ?? (text || (STATUS_CODES[status] ?? 'The provider sent an error with no message')),
    isPage,
  };
}
