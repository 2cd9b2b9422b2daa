// npm run torture -- [--kills N]. SIGTERM has it stop killing, and report on what it has done.
import { parseArgs } from 'node:util';
import { torture } from './torture.ts';

const kills = Number(parseArgs({ options: { kills: { type: 'string', default: '200' } } }).values.kills);
if (!Number.isInteger(kills) || kills < 1) {
  console.error('--kills takes a whole number.');
  process.exit(2);
}

const enough = new AbortController();
process.once('SIGTERM', () => enough.abort());
const { figures, problems, directory } = await torture(kills, enough.signal);
for (const [name, figure] of Object.entries(figures)) console.log(String(figure).padStart(8), name);
console.log(problems.length > 0 ? [...problems, `The data is kept in ${directory}.`].join('\n') : 'No problems.');
process.exitCode = problems.length > 0 ? 1 : 0;
