// The values and the functions of the benchmark of large values. As a program, it prints a value or passes one on.
import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const ROW_BYTES = 90;

/** Random, so that no two values are alike and none repeats itself. */
export function randomValue(shape, bytes, seed = randomUUID()) {
  const noise = createHash('shake128', { outputLength: (bytes * 3) / 4 })
    .update(seed)
    .digest('base64');
  if (shape === 'text') return noise;
  const rows = Array.from({ length: Math.floor(bytes / ROW_BYTES) }, (_, id) => ({
    id,
    name: noise.slice(id * 24, id * 24 + 24),
    country: noise.slice(id, id + 2),
    total: (id % 997) + 0.5,
    paid: id % 3 === 0,
  }));
  return { rows };
}

/** The characters of a text, or the rows of a list. */
export const lengthOf = (value) => (value.rows ?? value).length;

const sole = (needs) => Object.values(needs)[0];
const unwrapped = (value) => value.data ?? value;

export const make = ({ with: { shape, bytes } }) => randomValue(shape, bytes);
export const pass = ({ needs }) => sole(needs);
export const wrap = ({ needs, nodeId }) => ({ by: nodeId, data: unwrapped(sole(needs)) });
export const echo = ({ with: { data } }) => data;
export const measure = ({ needs }) => lengthOf(unwrapped(needs.big));
export const measureInput = ({ input }) => lengthOf(input.data);
export const rowOfNeed = ({ needs, with: { at } }) => needs.big.rows[at].id;
export const rowOfInput = ({ input, with: { at } }) => input.data.rows[at].id;
export const rowOfArgument = ({ with: { rows, at } }) => rows[at].id;
export const idOf = ({ item, with: { row = item } }) => row.id;

/** Ends once all the runs have come this far, so they are sure to be in flight together. */
export async function meet({ runId, with: { directory, runs } }) {
  writeFileSync(join(directory, runId), '');
  while (readdirSync(directory).length < runs) await sleep(100);
}

if (process.argv[1] === import.meta.filename) {
  const [shape, bytes] = process.argv.slice(2);
  const value = shape ? randomValue(shape, Number(bytes)) : pass(JSON.parse(readFileSync(0, 'utf8')));
  process.stdout.write(typeof value === 'string' ? value : JSON.stringify(value));
}
