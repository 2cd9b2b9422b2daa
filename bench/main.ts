// npm run bench [-- part… --graphs <folder> --quick]
import { writeFileSync } from 'node:fs';
import { cpus, loadavg, release, totalmem, type } from 'node:os';
import { parseArgs } from 'node:util';
import { type Finding, type Part, type Report, tableOf } from './speed/report.ts';

const PARTS: Record<string, Part> = {
  peers: async (options) => (await import('./speed/peers.ts')).measurePeers(options),
  postgresql: async (options) => (await import('./speed/postgresql.ts')).measurePostgresql(options),
  scaling: async (options) => (await import('./speed/scaling.ts')).measureScaling(options),
  graphs: async (options) => (await import('./speed/graphs.ts')).measureGraphs(options),
  command: async (options) => (await import('./speed/command.ts')).measureCommand(options),
  failover: async (options) => (await import('./speed/failover.ts')).measureFailover(options),
  rates: async (options) => (await import('./speed/rates.ts')).measureRates(options),
  recovery: async (options) => (await import('./speed/recovery.ts')).measureRecovery(options),
  subscribers: async (options) => (await import('./speed/subscribers.ts')).measureSubscribers(options),
  volume: async (options) => (await import('./speed/volume.ts')).measureVolume(options),
  waiting: async (options) => (await import('./speed/waiting.ts')).measureWaiting(options),
  agents: async (options) => (await import('./speed/agents.ts')).measureAgents(options),
  values: async (options) => (await import('./speed/values.ts')).measureValues(options),
  loading: async (options) => (await import('./speed/loading.ts')).measureLoading(options),
  fairness: async (options) => (await import('./speed/fairness.ts')).measureFairness(options),
  console: async (options) => (await import('./speed/console.ts')).measureConsole(options),
  cluster: async () => (await import('./speed/cluster.ts')).measureCluster(),
  real: async (options) => (await import('./real/index.ts')).measureReal(options),
};
/** These download models, so they run only when they are named. */
const ON_REQUEST = ['real'];

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { graphs: { type: 'string' }, quick: { type: 'boolean', default: false } },
});
const known = Object.keys(PARTS);
const unknown = positionals.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are ${known.join(', ')}.`);
  process.exit(2);
}

const machine = {
  processor: `${cpus().length} × ${cpus()[0]?.model}`,
  memoryGib: Math.round(totalmem() / 2 ** 30),
  system: `${type()} ${release()}`,
  node: process.version,
  loadAtStart: loadavg()[0],
};
const parts: Record<string, Report & { seconds: number }> = {};
const findings: Finding[] = [];
for (const name of positionals.length > 0 ? positionals : known.filter((part) => !ON_REQUEST.includes(part))) {
  console.error(`Measuring ${name}…`);
  const start = performance.now();
  try {
    const report = await PARTS[name](options);
    parts[name] = { ...report, seconds: Math.round((performance.now() - start) / 1000) };
    findings.push(...report.findings);
  } catch (error) {
    // The other parts' figures are still worth having.
    console.error(`The part "${name}" failed.`, error);
    process.exitCode = 1;
  }
  writeFileSync(new URL('figures.json', import.meta.url), `${JSON.stringify({ machine, options, parts }, null, 2)}\n`);
}
if (findings.length > 0) console.log(tableOf(findings));
console.error(`All figures are in bench/figures.json.${options.quick ? ' With --quick they prove nothing.' : ''}`);
