import type { Options, Report } from '../speed/report.ts';
import { openModels } from './models.ts';
import { play, type Result } from './play.ts';
import { compare, formatResults } from './report.ts';
import { type Sizes, tasksOf } from './tasks.ts';

const SEED = '1';
const SIZES: Sizes = { extraction: 120, booking: 60, long: 20 };
const QUICK_SIZES: Sizes = { extraction: 2, booking: 2, long: 2 };

export async function measureReal({ quick }: Options): Promise<Report> {
  // The model servers end on `exit`, which a signal by itself does not raise.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
  const tasks = tasksOf(SEED, quick ? QUICK_SIZES : SIZES);
  const models = openModels();
  const results: Result[] = [];
  try {
    for await (const result of play(tasks, models)) {
      results.push(result);
      if (results.length % 10 === 0) console.error(`${results.length} of ${tasks.length} tasks`);
    }
  } finally {
    await models.close();
  }
  console.log(`${formatResults(results)}\n`);
  const { ratio } = compare(results);
  const name = "Failed tasks on a real model, against the best baseline's";
  return { findings: [{ name, value: ratio, unit: '×', atMost: 0.5 }], figures: results };
}
