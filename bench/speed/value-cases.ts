// The workflows of the benchmark of large values.
import { fileURLToPath } from 'node:url';
import { lengthOf, randomValue } from '../trials/value-steps.mjs';

const STEPS = fileURLToPath(new URL('../trials/value-steps.mjs', import.meta.url));

export interface Value {
  shape: 'text' | 'list';
  bytes: number;
}

/** `input` is the run's input, and the others are kinds of step. */
export type Source = 'input' | 'call' | 'http' | 'run';

export interface Case {
  name: string;
  workflow: object;
  runs: number;
  /** Each run is given one of its own, as `data`. */
  input?: Value;
  /** The output of each run. */
  expected: unknown;
}

/** `url` serves values, and gives back what is posted to it. `directory` is empty. */
export interface Surroundings {
  url: string;
  directory: string;
}

function call(name: string, given?: object): object {
  return { call: `${STEPS}#${name}`, idempotent: true, with: given };
}

function nodeFor(source: Source, value: Value, { url }: Surroundings): object {
  const { shape, bytes } = value;
  return {
    input: { value: '{{ input.data }}' },
    call: call('make', value),
    http: { http: { url: `${url}/${shape}/${bytes}` } },
    run: { run: [process.execPath, STEPS, shape, String(bytes)], idempotent: true },
  }[source];
}

export const PASSES = {
  call: () => call('pass'),
  'call, wrapped': () => call('wrap'),
  'call, as an argument': (from: string) => call('echo', { data: `{{ needs.${from} }}` }),
  value: (from: string) => ({ value: `{{ needs.${from} }}` }),
  'value, wrapped': (from: string) => ({
    value: { from, data: `{{ needs.${from}${from === 'first' ? '' : '.data'} }}` },
  }),
  http: (from: string, { url }: Surroundings) => ({
    http: { method: 'POST', url, body: `{{ needs.${from} }}` },
    idempotent: true,
  }),
  run: () => ({ run: [process.execPath, STEPS], idempotent: true }),
};

/** A chain that passes one value on. The run's output has it too. */
export function passing(source: Source, value: Value, by: keyof typeof PASSES, steps: number, at: Surroundings): Case {
  const ids = ['first', ...Array.from({ length: steps - 1 }, (_, place) => `step${place}`), 'big'];
  const chain = ids.slice(1).map((id, place) => [id, { ...PASSES[by](ids[place], at), needs: [ids[place]] }]);
  const nodes = {
    first: nodeFor(source, value, at),
    ...Object.fromEntries(chain),
    result: { ...call('measure'), needs: ['big'] },
  };
  return {
    name: `a ${value.shape} from ${source}, by ${by}`,
    workflow: { nodes, output: { result: '{{ needs.result }}', value: '{{ needs.big }}' } },
    runs: 1,
    input: source === 'input' ? value : undefined,
    expected: lengthOf(randomValue(value.shape, value.bytes)),
  };
}

/** Each gives the id of a row. */
export const READS = {
  'a template': (at: number) => ({ value: `{{ needs.big.rows[${at}].id }}` }),
  "a function's argument": (at: number) => call('idOf', { row: `{{ needs.big.rows[${at}] }}` }),
  "a function's needs": (at: number) => call('rowOfNeed', { at }),
  "a function's input": (at: number) => call('rowOfInput', { at }),
  'the whole list as an argument': (at: number) => call('rowOfArgument', { rows: '{{ needs.big.rows }}', at }),
  if: (at: number) => ({ value: at, if: `needs.big.rows != empty and needs.big.rows[${at}].id == ${at}` }),
  each: undefined,
};

export function reading(source: Source, value: Value, by: keyof typeof READS, steps: number, at: Surroundings): Case {
  const places = Array.from({ length: steps }, (_, place) => place);
  const read = READS[by];
  const readers = read
    ? Object.fromEntries(places.map((place) => [`read${place}`, { ...read(place), needs: ['big'] }]))
    : { read: { ...call('idOf'), needs: ['big'], each: `{{ needs.big.rows | slice: 0, ${steps} }}` } };
  const result = read ? places.map((place) => `{{ needs.read${place} }}`) : '{{ needs.read }}';
  return {
    name: `from ${source}, through ${by}`,
    workflow: { nodes: { big: nodeFor(source, value, at), ...readers }, output: { result } },
    runs: 1,
    input: source === 'input' ? value : undefined,
    expected: places,
  };
}

/** Each run gets its value, stays in a step until all have theirs, and then reads it. */
export function holding(source: Source, value: Value, runs: number, at: Surroundings): Case {
  const meet = { ...call('meet', { directory: at.directory, runs }), timeout: '10m' };
  const nodes =
    source === 'input'
      ? { meet, result: { ...call('measureInput'), needs: ['meet'] } }
      : {
          big: nodeFor(source, value, at),
          meet: { ...meet, needs: ['big'] },
          result: { ...call('measure'), needs: ['big', 'meet'] },
        };
  return {
    name: `a ${value.shape} from ${source}`,
    workflow: { nodes, output: { result: '{{ needs.result }}' } },
    runs,
    input: source === 'input' ? value : undefined,
    expected: lengthOf(randomValue(value.shape, value.bytes)),
  };
}
