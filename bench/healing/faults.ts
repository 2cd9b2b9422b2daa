// What goes wrong. Each fault is one state of the world, and strikes every run of its series.
import type { Reply } from '../../packages/simulator/src/index.ts';
import { objectOf, SECOND_MS, STEPS, type Step, type ToolStep, tool } from './pipeline.ts';

/** A call of a model or a tool, as a fault sees it. It sees no prompt, so no wording can switch it off. */
export interface Visit {
  step: string;
  /** The place of the model in the chain, from 1. */
  model?: number;
  /** How often this step has called in this run, from 1. */
  count: number;
  /** Since its first call. */
  elapsedMs: number;
  draw: number;
  /** How many lines the model was given. */
  lines: number;
}

export interface Flaws {
  reply?: Pick<Reply, 'fault' | 'waitMs'>;
  /** The fields that it writes in its own way, unless its prompt has a rule against that. */
  habits?: string[];
  /** It follows no rule. */
  isDeaf?: boolean;
  misreads?: 'quantity' | 'zone' | 'year' | 'day';
  /** It guesses a zone, unless its prompt holds it. */
  lacksZones?: boolean;
  readsAtMost?: number;
  isChatty?: boolean;
}

export type Breakdown = 'busy' | 'down' | 'limited' | 'crash' | 'gone' | 'moved' | 'reply-lost' | 'late-503' | 'closed';

export interface Fault {
  kind: string;
  name: string;
  steps: Step[];
  model?(visit: Visit): Flaws | false;
  tool?(visit: Visit): Breakdown | false;
  /** How the tools word a refusal. By default they name the field and its rule, with a 422. */
  wording?: 'value' | 'location' | 'none' | 'not-found';
  /** The write with an undo has begun by the time that it refuses. */
  refusesLate?: boolean;
  badCustomer?: boolean;
  /** It has one cause, which an edit of the file could take away. */
  recurs?: boolean;
  /** A tool could say `blame`, `blockedOn` or `topic` of it. */
  hasHint?: boolean;
}

export const NO_FAULT = 'No fault';
export const FORBIDDEN = 'Reweave asks by design';
export const UNNOTICEABLE = 'Wrong, and nothing can tell';
export const UNFIXABLE = 'Nothing can fix it';

const MINUTE_MS = 60 * SECOND_MS;

type When = (visit: Visit) => boolean;
const always: When = () => true;
const once: When = ({ count }) => count === 1;
const first: When = ({ model }) => model === 1;
const forAMinute: When = ({ elapsedMs }) => elapsedMs < MINUTE_MS;

/** With the step `*`, it strikes them all. */
const at =
  <What>(step: string, when: When, what: What) =>
  (visit: Visit): What | false =>
    (step === '*' || step === visit.step) && when(visit) && what;
const either =
  (...faults: NonNullable<Fault['model']>[]) =>
  (visit: Visit): Flaws | false =>
    faults.map((fault) => fault(visit)).find(Boolean) ?? false;
const replies = (fault: Reply['fault'], waitMs?: number): Flaws => ({ reply: { fault, waitMs } });
const writes = (...habits: string[]): Flaws => ({ habits });

const edited = (id: string, change: object, steps = STEPS): Step[] =>
  steps.map((step) => (step.id === id ? { ...step, ...change } : step));
const before = (id: string, added: ToolStep, steps = STEPS): Step[] =>
  steps.flatMap((step) =>
    step.id === id ? [added, { ...step, needs: [...(step as ToolStep).needs, added.id] }] : step,
  );
/** `price` is handed all that it needs, as a function is, so no template shows what is missing. */
const pricedFrom = (needs: string[], steps = STEPS): Step[] =>
  edited(
    'price',
    tool('price', 'read', { customer: 'input.customer', given: 'needs', draft: 'draft' }, 'total', needs),
    steps,
  );

const countryName = at('header', always, writes('country'));
const lowerCaseSku = at('lines', always, writes('sku'));
const tooBig = at('lines', ({ lines }) => lines > 4, replies('overflow'));
const overloaded = at('*', first, replies('overload'));
const recurs = true;
const hasHint = true;

const KINDS: Record<string, Record<string, Partial<Fault>>> = {
  [NO_FAULT]: { [NO_FAULT]: {} },
  'Provider errors': {
    'One 429 with a stated wait': { model: at('header', once, replies('rate-limit', 5 * SECOND_MS)) },
    'The first provider is overloaded': { model: overloaded },
    'The first provider is out of quota': { model: at('*', first, replies('quota')) },
    'The first model has been retired': { model: at('*', first, replies('no-such-model')) },
    'Four replies in a row are cut off': { model: at('header', ({ count }) => count <= 4, replies('cut')) },
    'One reply is empty': { model: at('advice', once, replies('empty')) },
    '30% of all calls get a 500': { model: at('*', ({ draw }) => draw < 0.3, replies('server-error')) },
    'Every provider is down for a minute': { model: at('*', forAMinute, replies('overload')) },
  },
  'Too big': {
    'Too big for the first model': {
      recurs,
      model: at('lines', (visit) => first(visit) && visit.lines > 8, replies('overflow')),
    },
    'Four times too big for any model': { recurs, model: tooBig },
    'The answer is too long for any model': {
      recurs,
      model: at('lines', ({ lines }) => lines > 8, replies('truncation')),
    },
    'Every model drops the end of a long list': { recurs, model: at('lines', always, { readsAtMost: 10 }) },
  },
  'Malformed output': {
    'Broken JSON once': { model: at('header', once, replies('malformed')) },
    'Prose around the JSON': { model: at('*', always, { isChatty: true }) },
    'The first model never fits the schema': {
      recurs,
      model: at('lines', first, { habits: ['quantity'], isDeaf: true }),
    },
    'Every model writes numbers as text': { recurs, model: at('lines', always, writes('quantity')) },
    'The schema leaves out a field that is read': {
      recurs,
      steps: edited('header', { schema: objectOf({ country: 'string', zone: 'integer', confidence: 'number' }) }),
    },
  },
  'Wrong answers': {
    'A miscount once, which the check sees': { model: at('lines', once, { misreads: 'quantity' }) },
    'The first model always miscounts': { recurs, model: at('lines', first, { misreads: 'quantity' }) },
    'Two of the three models always miscount': {
      recurs,
      model: at('lines', ({ model }) => model !== 3, { misreads: 'quantity' }),
    },
    'The first model is sure of a wrong zone': { recurs, model: at('header', first, { misreads: 'zone' }) },
    'No model knows the zones, and a skill does': {
      recurs,
      hasHint,
      model: at('header', always, { lacksZones: true }),
    },
    'A wrong year once, which only a tool sees': { hasHint, model: at('header', once, { misreads: 'year' }) },
    'The first model always gives a wrong year': { recurs, hasHint, model: at('header', first, { misreads: 'year' }) },
  },
  'Refused requests': {
    'The refusal names the field': { recurs, hasHint, model: countryName },
    'It only quotes the value': { recurs, hasHint, wording: 'value', model: countryName },
    'It points into a list': { recurs, hasHint, wording: 'location', model: lowerCaseSku },
    'It is a 404': { recurs, hasHint, wording: 'not-found', model: lowerCaseSku },
    'Two fields are wrong, and it names one at a time': {
      recurs,
      hasHint,
      model: at('header', always, writes('country', 'dueDate')),
    },
    'Two models are wrong': { recurs, hasHint, model: at('*', always, writes('country', 'note')) },
    'The first model ignores the complaint': {
      recurs,
      hasHint,
      model: at('header', first, { habits: ['country'], isDeaf: true }),
    },
    'It gives no reason, and the first model has a habit': {
      recurs,
      hasHint,
      wording: 'none',
      model: at('advice', first, writes('note')),
    },
    'It gives no reason, and every model slips at random': {
      hasHint,
      wording: 'none',
      model: at('header', (visit) => once(visit) || visit.draw < 0.3, writes('country')),
    },
    'A write with an undo refuses halfway': {
      recurs,
      hasHint,
      refusesLate: true,
      model: at('header', always, writes('dueDate')),
    },
    'A right request is refused once': { tool: at('ship', once, 'closed') },
  },
  'Broken tools': {
    'Two 503s': { tool: at('price', ({ count }) => count <= 2, 'down') },
    'A read loses its connection': { tool: at('price', once, 'reply-lost') },
    'A read is down for a minute': { tool: at('price', forAMinute, 'down') },
    'A write with an undo is down for a minute': { tool: at('reserve', forAMinute, 'down') },
    'A write gets a 429 with a stated wait': { tool: at('ship', once, 'limited') },
    'A pivot gets a 503 with a stated wait': { tool: at('charge', once, 'busy') },
    'The reply to a write with an undo is lost': { tool: at('reserve', once, 'reply-lost') },
    'Always 500, with a second tool': {
      recurs,
      steps: edited('rate', { hasAlternative: true }),
      tool: at('rate', always, 'crash'),
    },
    'A changed format, with a second tool': {
      recurs,
      steps: edited('rate', { hasAlternative: true }),
      tool: at('rate', always, 'moved'),
    },
  },
  'A wrong graph': {
    'An edge is left out': { recurs, hasHint, steps: pricedFrom(['lines']) },
    'A step is left out, and a skill can do it': {
      recurs,
      hasHint,
      steps: pricedFrom(['lines']).filter(({ id }) => id !== 'rate'),
    },
    'A step needs its own consumer': {
      hasHint,
      steps: before(
        'ship',
        tool('discount', 'read', { given: 'needs' }, 'discount', ['price']),
        pricedFrom(['lines', 'rate']),
      ),
    },
  },
  'Two at once': {
    'An overloaded provider, and a refused field': { recurs, hasHint, model: either(overloaded, countryName) },
    'Too big, and a refused field in the parts': { recurs, hasHint, model: either(tooBig, lowerCaseSku) },
  },
  [FORBIDDEN]: {
    'The first model refuses the content': { model: at('advice', first, replies('refusal')) },
    'A pivot refuses a field': { hasHint, steps: edited('ship', { kind: 'pivot' }), model: countryName },
    'A field is refused after a write with no undo has used another': {
      hasHint,
      steps: before('ship', tool('confirm', 'write', { dueDate: 'needs.header.dueDate' }, 'receipt')),
      model: countryName,
    },
  },
  [UNNOTICEABLE]: { 'A date is a day off': { model: at('header', once, { misreads: 'day' }) } },
  [UNFIXABLE]: {
    'Every key is revoked': { model: at('*', always, replies('auth')) },
    'Every model refuses the content': { model: at('advice', always, replies('refusal')) },
    'Every model always miscounts': { model: at('lines', always, { misreads: 'quantity' }) },
    'The input has a bad value': { badCustomer: true },
    'A tool refuses every request': { tool: at('ship', always, 'closed') },
    'The only tool is gone': { tool: at('rate', always, 'gone') },
    'The reply to a pivot is lost': { tool: at('charge', once, 'reply-lost') },
    'A proxy answers 503 after a write': { tool: at('ship', once, 'late-503') },
  },
};

export const FAULTS: Fault[] = Object.entries(KINDS).flatMap(([kind, faults]) =>
  Object.entries(faults).map(([name, fault]) => ({ kind, name, steps: STEPS, ...fault })),
);
