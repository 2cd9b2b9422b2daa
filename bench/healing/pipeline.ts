// The one pipeline that every policy runs: three models read an order, and five tools act on what they say.

/** Each field of a request, and the path into `input` or `needs` that gives it. */
export type Fields = Record<string, string>;

export interface ModelStep {
  id: string;
  kind: 'model';
  task: string;
  /** The key of the input that it reads. The lines can be read in parts. */
  reads: 'letter' | 'lines';
  schema: object;
  isChecked: boolean;
}

export interface ToolStep {
  id: string;
  /** A `write` has no undo, and a `pivot` is declared as final. */
  kind: 'read' | 'undoable' | 'write' | 'pivot';
  needs: string[];
  request: Fields;
  schema: object;
  hasAlternative?: boolean;
}

export type Step = ModelStep | ToolStep;

export interface Ending {
  /** `asked`: it stopped, and a person has to act. */
  status: 'finished' | 'asked';
  outputs: Record<string, unknown>;
  reason?: string;
}

export const PROVIDERS = ['first', 'second', 'third'];
export const USD_PER_MILLION = { input: 3, output: 15 };
/** All waits are Reweave's defaults, and an outage is a minute, at this many milliseconds a second. */
export const SECOND_MS = 20;

export function objectOf(types: Record<string, string>): object {
  const properties = Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }]));
  return { type: 'object', required: Object.keys(types), properties };
}

export function tool(
  id: string,
  kind: ToolStep['kind'],
  request: Fields,
  gives: string,
  after: string[] = [],
): ToolStep {
  const read = Object.values(request).flatMap((path) => /^needs\.(\w+)/.exec(path)?.[1] ?? []);
  const needs = [...new Set([...read, ...after])];
  return { id, kind, needs, request: { order: 'input.id', ...request }, schema: objectOf({ [gives]: 'integer' }) };
}

/** In an order in which they can run one by one. */
export const STEPS: Step[] = [
  {
    id: 'header',
    kind: 'model',
    task: 'Say which country the order goes to, its shipping zone, and by when it must arrive.',
    reads: 'letter',
    schema: objectOf({ country: 'string', zone: 'integer', dueDate: 'string', confidence: 'number' }),
    isChecked: true,
  },
  {
    id: 'lines',
    kind: 'model',
    task: 'List the articles of the order.',
    reads: 'lines',
    schema: { type: 'array', items: objectOf({ sku: 'string', quantity: 'integer' }) },
    isChecked: true,
  },
  {
    id: 'advice',
    kind: 'model',
    task: 'Write a note for the driver.',
    reads: 'letter',
    schema: objectOf({ note: 'string' }),
    isChecked: false,
  },
  tool('rate', 'read', { day: 'input.day' }, 'rate'),
  tool('price', 'read', { customer: 'input.customer', lines: 'needs.lines', rate: 'needs.rate.rate' }, 'total'),
  tool('reserve', 'undoable', { lines: 'needs.lines', dueDate: 'needs.header.dueDate' }, 'receipt'),
  tool(
    'ship',
    'write',
    {
      country: 'needs.header.country',
      zone: 'needs.header.zone',
      dueDate: 'needs.header.dueDate',
      note: 'needs.advice.note',
    },
    'receipt',
    ['price', 'reserve'],
  ),
  tool('charge', 'pivot', { total: 'needs.price.total' }, 'receipt', ['ship']),
];

export function promptOf({ task }: ModelStep, order: string, material: string): string {
  return `${task}\nOrder ${order}:\n${material}`;
}

/** A path that leads nowhere throws, as a template does. */
export function requestOf(fields: Fields, context: object): Record<string, unknown> {
  const valueAt = (path: string): unknown => {
    const value = path.split('.').reduce((holder, key) => Object(holder)[key], context);
    if (value === undefined) throw Object.assign(new Error(`There is no ${path}.`), { lacks: path });
    return value;
  };
  return Object.fromEntries(Object.entries(fields).map(([name, path]) => [name, valueAt(path)]));
}
