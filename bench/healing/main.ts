import { parseArgs } from 'node:util';
import { formatHealing, measureHealing } from './index.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string' }, only: { type: 'string' } },
});
if (positionals[0]) console.log(formatHealing(await measureHealing(positionals[0], values)));
else {
  console.error(
    'Usage: tsx bench/healing/main.ts <folder of graphs> [--seed <text>] [--only <part of the name of a fault>]',
  );
  process.exitCode = 2;
}
