// npm run simulate -- [--seeds N] [--from S] plays many seeds, and --seed S prints the history of one.
import { parseArgs } from 'node:util';
import { Simulation } from './simulation.ts';

const PROGRESS_EVERY = 1000;

const text = { type: 'string' } as const;
const { values } = parseArgs({ options: { seeds: text, from: text, seed: text } });
const first = Number(values.seed ?? values.from ?? 1);
const count = values.seed ? 1 : Number(values.seeds ?? 10_000);
if (!Number.isInteger(first) || !Number.isInteger(count) || count < 1) {
  console.error('--seeds, --from and --seed take whole numbers.');
  process.exit(2);
}

const simulation = await Simulation.open();
const totals = new Map<string, number>();
let failed = 0;
for (let seed = first; seed < first + count; seed += 1) {
  const { history, tallies, violation } = await simulation.play(seed);
  for (const [what, times] of tallies) totals.set(what, (totals.get(what) ?? 0) + times);
  if (values.seed) console.log(history.join('\n'));
  if ((seed - first + 1) % PROGRESS_EVERY === 0) console.error(`Played up to seed ${seed}.`);
  if (!violation) continue;
  failed += 1;
  console.log(`Seed ${seed} breaks "${violation.check}". ${violation.detail}`);
}
await simulation.close();
if (!values.seed) for (const what of [...totals.keys()].sort()) console.log(String(totals.get(what)).padStart(9), what);
console.log(`${count - failed} of ${count} seeds passed.`);
process.exitCode = failed > 0 ? 1 : 0;
