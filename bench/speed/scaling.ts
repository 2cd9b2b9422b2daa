import type { Finding, Options, Report } from './report.ts';
import { alternate } from './trials.ts';

const REPEATS = 3;

const CASES = [
  { name: 'nodes, as a chain', size: 2000, shape: 'chain' },
  { name: 'nodes, as a fan-out', size: 2000, shape: 'fanOut' },
  { name: 'items of one node', size: 2000, shape: 'items' },
  // Each node's first answer is rejected, and it is asked again with the reason.
  { name: 'repairs in one run', size: 500, shape: 'chain', step: 'wrongOnce', node: { schema: { type: 'number' } } },
];

export async function measureScaling({ quick }: Options): Promise<Report> {
  const findings: Finding[] = [];
  const figures: Record<string, unknown> = {};
  for (const { name, size: fullSize, ...spec } of CASES) {
    const size = quick ? fullSize / 10 : fullSize;
    // Both warm up alike, or compiling would weigh on the small one and flatter the ratio.
    const common = { contender: 'reweave', ...spec, warmUpSize: size };
    const timings = await alternate(
      { small: { ...common, size }, large: { ...common, size: 10 * size } },
      quick ? 1 : REPEATS,
    );
    figures[name] = timings;
    findings.push({
      name: `Time for ${(10 * size).toLocaleString('en')} against ${size.toLocaleString('en')} ${name}`,
      value: timings.large.medianMs / timings.small.medianMs,
      unit: '×',
      atMost: 13,
    });
  }
  return { findings, figures };
}
