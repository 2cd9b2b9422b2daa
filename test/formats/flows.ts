// The workflows of the fixtures in `flows-2.*`: one for each kind of state that format 2 added.
import { post } from './states.ts';

const undoable = (name: string, rest = {}) => ({ ...post(name), undo: post(`undo-${name}`), ...rest });

const DEFINITIONS = {
  items: {
    nodes: {
      mail: {
        each: ['a', 'b', 'c'],
        output: '{{ needs.send.done }}',
        nodes: {
          gate: { run: ['echo', '{{ item }}'], approve: { if: 'item == "b"' } },
          send: { needs: ['gate'], ...post('items-{{ item }}') },
        },
      },
    },
  },
  rounds: {
    nodes: { poll: { wait: { event: 'status' }, repeat: { until: 'output.ready', max: 3, collect: true } } },
  },
  branch: {
    nodes: {
      small: { if: 'input.amount <= 100', value: 'approved' },
      large: { if: 'input.amount > 100', ask: 'What is your verdict?', schema: { type: 'string' } },
      verdict: { needsAny: ['small', 'large'], value: '{{ needs.small | default: needs.large }}' },
    },
  },
  agent: {
    skills: { refund: { description: 'Refund the order.', run: ['echo', 'refunded'], approve: true } },
    nodes: { agent: { llm: { prompt: 'agent', models: ['up/model'], tools: ['refund'] } } },
  },
  file: {
    nodes: {
      make: { run: ['printf', 'a\\000b'], idempotent: true },
      gate: { needs: ['make'], ask: 'Go on?', schema: { type: 'string' } },
      read: { needs: ['make', 'gate'], run: ['cat', '-v', '{{ needs.make | path }}'] },
    },
  },
  large: {
    nodes: {
      keep: { value: { lines: '{{ input.lines }}' } },
      gate: { needs: ['keep'], ask: 'Go on?', schema: { type: 'string' } },
      last: { needs: ['keep', 'gate'], value: '{{ needs.keep.lines | last }}' },
    },
  },
  killed: {
    nodes: { load: { each: ['a', 'b', 'c'], concurrency: 1, ...undoable('killed-{{ item }}', { idempotent: true }) } },
  },
  aborted: {
    nodes: {
      book: { each: ['a', 'b'], ...undoable('aborted-{{ item }}') },
      gate: { needs: ['book'], ask: 'Go on?', schema: { type: 'string' } },
    },
  },
};

/** Their escalations must not expire. */
export const FLOWS = Object.fromEntries(
  Object.entries(DEFINITIONS).map(([name, definition]) => [
    name,
    { ...definition, escalation: { timeout: '876000h' } },
  ]),
);

/** That of `large` is stored in several pieces. */
export const inputOf = (name: string) =>
  name === 'large' ? { lines: Array.from({ length: 20_000 }, (_, place) => `línea ${place}`) } : { amount: 250 };
