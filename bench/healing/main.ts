// tsx bench/healing/main.ts [--seed <text>] [--only <part of the name or the kind of a fault>]
import { parseArgs } from 'node:util';
import { formatHealing, measureHealing } from './index.ts';

const { values } = parseArgs({ options: { seed: { type: 'string' }, only: { type: 'string' } } });
console.log(formatHealing(await measureHealing(values)));
