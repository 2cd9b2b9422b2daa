import { isRecord } from '../../lib/json.ts';
import { label } from '../../words/labels.ts';

/** One labelled piece of a request or a reply. A fact is a few characters, and a log is read from its end. */
export interface ExchangePart {
  name: string;
  value: unknown;
  form: 'fact' | 'text' | 'log';
}

/** In the order in which they are shown. Other fields follow, under their own names. */
const FIELDS = new Map<string, Omit<ExchangePart, 'value'>>([
  ['request', { name: 'Request', form: 'text' }],
  ['run', { name: 'Command', form: 'text' }],
  ['call', { name: 'Function', form: 'fact' }],
  ['worker', { name: 'Queue', form: 'fact' }],
  ['mcp', { name: 'Tool', form: 'fact' }],
  ['status', { name: 'Status', form: 'fact' }],
  ['exitCode', { name: 'Exit code', form: 'fact' }],
  ['signal', { name: 'Ended by', form: 'fact' }],
  ['finishReason', { name: 'Finish reason', form: 'fact' }],
  ['system', { name: 'System prompt', form: 'text' }],
  ['messages', { name: 'Messages', form: 'text' }],
  ['prompt', { name: 'Prompt', form: 'text' }],
  ['text', { name: 'Answer', form: 'text' }],
  ['body', { name: 'Body', form: 'text' }],
  ['output', { name: 'Result', form: 'text' }],
  ['headers', { name: 'Headers', form: 'text' }],
  ['env', { name: 'Environment', form: 'text' }],
  ['with', { name: 'Values of "with"', form: 'text' }],
  ['stdout', { name: 'Standard output', form: 'log' }],
  ['stderr', { name: 'Standard error', form: 'log' }],
]);

/** As a POSIX shell would need it, so that a copied command runs. */
function quoted(argument: string): string {
  return /^[\w@%+=:,./-]+$/.test(argument) ? argument : `'${argument.replaceAll("'", `'\\''`)}'`;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes begin with one
const COLOUR_CODES = /\u001b\[[\d;]*m/g;

function readable(field: string, value: unknown): unknown {
  if (FIELDS.get(field)?.form === 'log') return String(value).replace(COLOUR_CODES, '');
  if (field === 'run' && Array.isArray(value)) return value.map(String).map(quoted).join(' ');
  if (field === 'messages' && Array.isArray(value))
    return value.map(({ role, content }) => `${label(role)}: ${content}`).join('\n\n');
  if ((field !== 'headers' && field !== 'env') || !isRecord(value)) return value;
  return Object.entries(value)
    .map(([name, text]) => (field === 'env' ? `${name}=${quoted(String(text))}` : `${name}: ${text}`))
    .join('\n');
}

function fieldsOf({ http, ...others }: Record<string, unknown>): Record<string, unknown> {
  if (!isRecord(http)) return { request: http, ...others };
  const { method, url, ...rest } = http;
  return { request: `${method} ${url}`, ...rest, ...others };
}

/** An empty result or answer is worth seeing. An empty option is not. */
function isWorthShowing(field: string, value: unknown): boolean {
  if (field === 'output' || field === 'text') return true;
  if (value === undefined || value === null || value === '') return false;
  return field === 'body' || !isRecord(value) || Object.keys(value).length > 0;
}

/** An attempt's `sent` or `received`, in pieces that can be read and copied. */
export function partsOf(record: unknown): ExchangePart[] {
  const fields = new Map(Object.entries(isRecord(record) ? fieldsOf(record) : {}));
  return [...new Set([...FIELDS.keys(), ...fields.keys()])]
    .filter((field) => fields.has(field) && isWorthShowing(field, fields.get(field)))
    .map((field) => {
      const value = readable(field, fields.get(field));
      const { name, form } = FIELDS.get(field) ?? {
        name: label(field),
        form: typeof value === 'string' ? 'text' : 'fact',
      };
      return { name, value, form: typeof value === 'object' ? 'text' : form };
    });
}
