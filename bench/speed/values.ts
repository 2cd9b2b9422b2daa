// What large values cost: in the store, in processor time and in memory.
import type { Finding, Options, Report } from './report.ts';
import { holding, passing, reading, type Value } from './value-cases.ts';
import { type Sample, tryCase } from './value-trials.ts';

export async function measureValues({ quick }: Options): Promise<Report> {
  const [passes, reads, runs] = quick ? [4, 50, 4] : [40, 1000, 50];
  const text: Value = { shape: 'text', bytes: 900_000 };
  const list: Value = { shape: 'list', bytes: 900_000 };
  const bytes = 8_000_000;
  const stored = [
    await tryCase('library', (at) => passing('call', text, 'call', passes, at)),
    await tryCase('library', (at) => passing('run', list, 'value, wrapped', passes, at)),
    await tryCase('library', (at) => passing('http', text, 'http', passes, at)),
    await tryCase('server', (at) => passing('input', list, 'call, wrapped', passes, at)),
  ];
  const read = [
    await tryCase('library', (at) => reading('call', list, 'a template', reads, at)),
    await tryCase('library', (at) => reading('run', list, "a function's needs", reads, at)),
    await tryCase('library', (at) => reading('input', list, 'each', reads, at)),
    await tryCase('server', (at) => reading('http', list, 'if', reads, at)),
  ];
  const held = [
    await tryCase('library', (at) => holding('call', { shape: 'list', bytes }, runs, at)),
    await tryCase('server', (at) => holding('input', { shape: 'text', bytes }, runs, at)),
  ];
  const worst = (
    what: string,
    samples: Sample[],
    cost: keyof Omit<Sample, 'name'>,
    unit: string,
    atMost: number,
  ): Finding => ({
    name: `${what}, the worst of ${samples.length} cases`,
    value: Math.max(...samples.map((sample) => sample[cost])),
    unit,
    atMost,
  });
  return {
    findings: [
      worst(`Stored for a value of 0.9 MB passed through ${passes} steps`, stored, 'storedMb', 'MB', 5),
      worst(
        `Processor time of ${reads.toLocaleString('en')} steps that read one row of 0.9 MB`,
        read,
        'cpuSeconds',
        's',
        2,
      ),
      worst(`Peak memory of ${runs} runs at once with 8 MB each`, held, 'peakMb', 'MB', 600),
    ],
    figures: { stored, read, held },
  };
}
