// The services that the pipeline calls. They are strict, report one fault at a time, and ignore idempotency keys.
import type { Breakdown, Fault } from './faults.ts';
import { COUNTRIES, discountOn, type Line, type Order, rateOn, subtotalOf, unitsOf, YEAR } from './orders.ts';
import { SECOND_MS } from './pipeline.ts';

export interface ToolRequest {
  order: string;
  customer?: string;
  day?: number;
  lines?: Line[];
  rate?: number;
  country?: string;
  dueDate?: string;
  note?: string;
  draft?: boolean;
  given?: { lines?: Line[]; rate?: { rate: number }; discount?: { discount: number }; price?: { subtotal: number } };
  output?: Line[] & { country: string; zone: number };
}

/** With no answer, the connection is dropped. */
export type Answer = [status: number, body: unknown, headers?: Record<string, string>] | undefined;

/** What a tool works with in one run. */
export interface Desk {
  fault: Fault;
  order: Order;
  givesHints: boolean;
  /** The requests that stand, by step. */
  writes: Map<string, ToolRequest[]>;
}

interface Problem {
  at: (string | number)[];
  value?: unknown;
  rule: string;
  hint: object;
}

const WAIT = { 'retry-after': `${(5 * SECOND_MS) / 1000}` };

const BREAKDOWNS: Record<Breakdown, { answer: Answer; hasActed?: boolean }> = {
  busy: { answer: [503, { error: 'Try again shortly.' }, WAIT] },
  limited: { answer: [429, { error: 'Too many requests.' }, WAIT] },
  down: { answer: [503, { error: 'No healthy upstream.' }] },
  crash: { answer: [500, { error: 'Internal error.' }] },
  gone: { answer: [404, { error: 'There is no such endpoint.' }] },
  closed: { answer: [422, { error: 'The booking cannot be made.' }] },
  moved: { answer: [200, { result: 'moved' }] },
  'reply-lost': { answer: undefined, hasActed: true },
  'late-503': { answer: [503, { error: 'Upstream timed out.' }], hasActed: true },
};

function* problemsOf(step: string, request: ToolRequest, { fault }: Desk): Generator<Problem | false> {
  const matching = (at: Problem['at'], value: unknown, pattern: string, blame?: string): Problem | false =>
    !new RegExp(pattern).test(String(value)) && { at, value, rule: `must match ${pattern}`, hint: { blame } };
  const required = (name: string, value: unknown): Problem | false =>
    value === undefined && { at: [name], rule: 'is required', hint: { blockedOn: name } };
  const { given, lines = given?.lines ?? [], rate = given?.rate, country, dueDate = '', note = '' } = request;
  if (step === 'price') {
    yield matching(['customer'], request.customer, '^C[0-9]+$');
    for (const [at, { sku }] of lines.entries())
      yield matching(['lines', at, 'sku'], sku, '^[A-Z]{2}-[0-9]+$', 'lines');
    yield required('rate', rate);
    if (fault.steps.some(({ id }) => id === 'discount') && !request.draft) yield required('discount', given?.discount);
  }
  if (step === 'reserve') yield matching(['dueDate'], dueDate, '^[0-9]{4}-[0-9]{2}-[0-9]{2}$', 'header');
  if (step === 'ship') {
    yield matching(['country'], country, '^[A-Z]{2}$', 'header');
    yield dueDate < `${YEAR}` && { at: ['dueDate'], value: dueDate, rule: 'is in the past', hint: { blame: 'header' } };
    yield note.length > 40 && {
      at: ['note'],
      value: note,
      rule: 'may have at most 40 characters',
      hint: { blame: 'advice' },
    };
  }
}

function refusal({ at, value, rule, hint }: Problem, { fault: { wording }, givesHints }: Desk): Answer {
  const field = at.at(-1);
  const body = {
    field: { error: `${field} ${rule}` },
    value: { error: `'${value}' ${rule}` },
    location: { detail: [{ loc: ['body', ...at], msg: `String ${rule}`, input: value }] },
    none: { error: 'Unprocessable entity' },
    'not-found': { error: `No article '${value}'. A ${field} ${rule}` },
  }[wording ?? 'field'];
  return [wording === 'not-found' ? 404 : 422, { ...body, ...(givesHints && { failure: hint }) }];
}

function work(step: string, request: ToolRequest, desk: Desk): Answer {
  const { given, lines = given?.lines ?? [], rate = given?.rate?.rate ?? 0 } = request;
  const isWrite = desk.fault.steps.some(({ id, kind }) => id === step && kind !== 'read');
  const problem = [...problemsOf(step, request, desk)].find(Boolean);
  if (isWrite && (!problem || desk.fault.refusesLate))
    desk.writes.set(step, [...(desk.writes.get(step) ?? []), request]);
  if (problem) return refusal(problem, desk);
  if (step === 'rate') return [200, { rate: rateOn(request.day ?? 0) }];
  if (step === 'discount') return [200, { discount: discountOn(given?.price?.subtotal ?? 0) }];
  if (step !== 'price') return [200, { receipt: 1 }];
  const subtotal = subtotalOf(lines, rate);
  return [200, { subtotal, total: subtotal - (given?.discount?.discount ?? 0) }];
}

/** Neither check knows the right answer: one has a table of zones, and the other the total that the order states. */
function check(step: string, { output }: ToolRequest, { order, givesHints }: Desk): Answer {
  if (step === 'lines') {
    const pass = unitsOf(output ?? []) === order.input.units;
    return [200, pass ? { pass } : { pass, message: 'The quantities do not add up to the total of the order.' }];
  }
  const pass = COUNTRIES.some(
    ({ name, code, zone }) => [name, code].includes(output?.country ?? '') && zone === output?.zone,
  );
  return [
    200,
    pass ? { pass } : { pass, message: 'That is not the zone of that country.', ...(givesHints && { topic: 'zone' }) },
  ];
}

/** `action` is the first part of the path, and `step` the second. */
export function serve(
  action: string,
  step: string,
  request: ToolRequest,
  desk: Desk,
  struck?: Breakdown | false,
): Answer {
  if (action === 'check') return check(step, request, desk);
  if (action === 'zones') return [200, Object.fromEntries(COUNTRIES.map(({ code, zone }) => [code, zone]))];
  if (action === 'undo') return [200, { undone: desk.writes.get(step)?.pop() !== undefined }];
  if (!struck) return work(step, request, desk);
  if (BREAKDOWNS[struck].hasActed) work(step, request, desk);
  return BREAKDOWNS[struck].answer;
}
