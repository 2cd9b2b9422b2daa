// Runs the workflow `measured` of a project through the library, in a process of its own.
import { createRuntime } from '../../dist/library.js';
import { randomValue } from './value-steps.mjs';

const { directory, runs, input } = JSON.parse(process.argv[2]);
const runtime = await createRuntime({ directory });
const start = process.cpuUsage();
const waits = [];
while (waits.length < runs) {
  const id = await runtime.runs.start('measured', { input: input && { data: randomValue(input.shape, input.bytes) } });
  waits.push(runtime.runs.wait(id));
}
const ended = await Promise.all(waits);
const { user, system } = process.cpuUsage(start);
await runtime.close();
console.log(
  JSON.stringify({
    results: ended.map(({ status, output, escalations }) =>
      status === 'COMPLETED' ? output : escalations[0]?.summary,
    ),
    cpuSeconds: (user + system) / 1e6,
    peakMb: (process.resourceUsage().maxRSS * 1024) / 1e6,
  }),
);
