import type { Reply } from '../../packages/simulator/src/index.ts';

/** A model call, as a fault sees it. */
export interface Question {
  isPrimary: boolean;
  /** How often this model has been asked for this step, from 1. */
  count: number;
  draw: number;
  items: number;
  hasFeedback: boolean;
  hasNotes: boolean;
}

export type ModelFault = Reply | 'wrong' | 'misshapen';
export type ToolFault = 'busy' | 'crash' | 'gone' | 'misshapen' | 'reply-lost';

/** What goes wrong in one run. It strikes one step, the site, unless it is `everywhere`. */
export interface Fault {
  kind: string;
  name: string;
  site: 'model' | 'tool' | 'write' | 'irreversible';
  model?(question: Question): ModelFault | false;
  /** `count` is the number of calls to the site's first tool, from 1. */
  tool?(count: number): ToolFault | false;
  everywhere?: boolean;
  /** Who can tell a wrong value at the site. By default its check can. */
  noticedBy?: 'consumer' | 'nobody';
  /** The consumer rejects the site's right value once. */
  falseAlarm?: boolean;
  hasAlternative?: boolean;
  /** What the site needs and the workflow does not give it. */
  lacks?: 'edge' | 'step' | 'consumer';
}

export const UNNOTICEABLE = 'Wrong, and nothing can tell';
export const UNFIXABLE = 'Nothing can fix it';

const always = (fault: Reply['fault']) => (): Reply => ({ fault });
const onPrimary = (fault: ModelFault) => (question: Question) => question.isPrimary && fault;
const once = (fault: ModelFault) => (question: Question) => question.isPrimary && question.count === 1 && fault;

type Variant = Omit<Fault, 'kind' | 'name' | 'site'> & Partial<Pick<Fault, 'site'>>;

const KINDS: Record<string, Record<string, Variant>> = {
  'No fault': { 'No fault': {} },
  'Provider errors': {
    'One 429 with a stated wait': { model: once({ fault: 'rate-limit', waitMs: 50 }) },
    'First provider overloaded': { everywhere: true, model: onPrimary({ fault: 'overload' }) },
    'First provider out of quota': { everywhere: true, model: onPrimary({ fault: 'quota' }) },
    'First model refuses': { model: onPrimary({ fault: 'refusal' }) },
    'Each provider cuts off two replies': { model: ({ count }) => count <= 2 && { fault: 'cut' } },
    '30% of all calls get a 500': { everywhere: true, model: ({ draw }) => draw < 0.3 && { fault: 'server-error' } },
  },
  Overflow: {
    'Too big for the first model': { model: ({ isPrimary, items }) => isPrimary && items > 8 && { fault: 'overflow' } },
    'Four times too big for any model': { model: ({ items }) => items > 4 && { fault: 'overflow' } },
    'Answer too long for any model': { model: ({ items }) => items > 8 && { fault: 'truncation' } },
  },
  'Malformed output': {
    'Broken JSON once': { model: once({ fault: 'malformed' }) },
    'First model never fits the schema': { model: onPrimary('misshapen') },
    'No model fits it until told why': { model: ({ hasFeedback }) => !hasFeedback && 'misshapen' },
  },
  'Confidently wrong': {
    'Once, and the check sees it': { model: once('wrong') },
    'First model always, and the check sees it': { model: onPrimary('wrong') },
    'Every model, without a specialist': { model: ({ hasNotes }) => !hasNotes && 'wrong' },
    'Once, and only a consumer sees it': { noticedBy: 'consumer', model: once('wrong') },
    'First model always, and only a consumer sees it': { noticedBy: 'consumer', model: onPrimary('wrong') },
    'A consumer blames a right answer once': { noticedBy: 'consumer', falseAlarm: true },
  },
  'Broken tools': {
    'Two 503s': { site: 'tool', tool: (count) => count <= 2 && 'busy' },
    'Always 500, with a second tool': { site: 'tool', hasAlternative: true, tool: () => 'crash' },
    'Changed its format, with a second tool': { site: 'tool', hasAlternative: true, tool: () => 'misshapen' },
    'Reply lost after a write that has an undo': { site: 'write', tool: (count) => count === 1 && 'reply-lost' },
    'One 503 before an irreversible write': { site: 'irreversible', tool: (count) => count === 1 && 'busy' },
  },
  'Missing edges': {
    'An edge is left out': { site: 'tool', lacks: 'edge' },
    'A step is left out': { site: 'tool', lacks: 'step' },
  },
  Deadlock: { 'A step waits for its own consumer': { site: 'tool', lacks: 'consumer' } },
  [UNNOTICEABLE]: { 'No check or consumer sees it': { noticedBy: 'nobody', model: once('wrong') } },
  [UNFIXABLE]: {
    'Every key revoked': { everywhere: true, model: always('auth') },
    'Every model refuses': { model: always('refusal') },
    'Every model always wrong': { model: () => 'wrong' },
    'The only tool is gone': { site: 'tool', tool: () => 'gone' },
    'Reply lost after an irreversible write': { site: 'irreversible', tool: (count) => count === 1 && 'reply-lost' },
  },
};

export const FAULTS: Fault[] = Object.entries(KINDS).flatMap(([kind, variants]) =>
  Object.entries(variants).map(([name, variant]): Fault => ({ kind, name, site: 'model', ...variant })),
);
