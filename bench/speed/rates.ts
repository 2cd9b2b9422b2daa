import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import {
  fixedWindow,
  type Limiter,
  slidingWindow,
  tokenBucket,
} from '../../packages/runtime/src/rates/testing/limiters.ts';
import { startSimulator } from '../../packages/simulator/src/index.ts';
import { countRuns, startRuns, until } from './load.ts';
import { inProject, type Project } from './project.ts';
import type { Finding, Options, Report } from './report.ts';

const PER_SECOND = 10;

/** Counts a call, and gives nothing if it passes. A refusal has its `Retry-After`, if the service sends one. */
type Admit = (runInput: string) => { waitS?: number } | undefined;

/** Sets the project up to call a service that asks `admit` first, and gives the function that closes it. */
type Service = (project: Project, admit: Admit) => Promise<() => unknown>;

export interface Case {
  name: string;
  service: Service;
  limiter(): Limiter;
  statesWait: boolean;
}

/** A POST that is not declared idempotent. */
export const http: Service = async (project, admit) => {
  const server = createServer(({ url = '' }, response) => {
    const refusal = admit(url.split('/').at(-1) ?? '');
    response.writeHead(refusal ? 429 : 200, refusal?.waitS ? { 'retry-after': refusal.waitS } : {}).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/orders/{{ input.n }}`;
  project.workflow('call', { nodes: { call: { http: { url, method: 'POST' } } } });
  return () => server.close();
};

export const model: Service = async (project, admit) => {
  const simulator = await startSimulator({
    script: ({ prompt }) => {
      const refusal = admit(prompt);
      const headers = refusal?.waitS ? { 'retry-after': `${refusal.waitS}` } : undefined;
      return refusal && { raw: { status: 429, headers, body: { error: { message: 'Rate limit reached.' } } } };
    },
  });
  project.write('reweave.yaml', {
    providers: { sim: { type: 'openai-compatible', baseUrl: simulator.baseUrl('sim') } },
  });
  project.workflow('call', { nodes: { call: { llm: { models: ['sim/model'], prompt: '{{ input.n }}' } } } });
  return () => simulator.close();
};

/** Those of a pair run side by side, each with a server of its own. */
const PAIRS: Case[][] = [
  [
    {
      name: '`http`, sliding window with `Retry-After`',
      service: http,
      limiter: () => slidingWindow(PER_SECOND),
      statesWait: true,
    },
    {
      name: 'a model, token bucket with no stated wait',
      service: model,
      limiter: () => tokenBucket(PER_SECOND),
      statesWait: false,
    },
  ],
  [
    {
      name: '`http`, token bucket with no stated wait',
      service: http,
      limiter: () => tokenBucket(PER_SECOND),
      statesWait: false,
    },
    {
      name: 'a model, fixed window with `Retry-After`',
      service: model,
      limiter: () => fixedWindow(PER_SECOND),
      statesWait: true,
    },
  ],
];

export interface Result {
  name: string;
  seconds: number;
  refusals: number;
  escalations: number;
}

export function measureCase({ name, service, limiter, statesWait }: Case, runs: number): Promise<Result> {
  return inProject(async (project) => {
    const limit = limiter();
    const passed: string[] = [];
    let refusals = 0;
    const close = await service(project, (runInput) => {
      const waitMs = limit(Date.now());
      if (waitMs === 0) return void passed.push(runInput);
      refusals += 1;
      return { waitS: statesWait ? Math.ceil(waitMs / 1000) : undefined };
    });
    try {
      const served = await project.serve();
      const start = performance.now();
      let n = 0;
      await startRuns(served, runs, () => ({ workflow: 'call', input: { n: n++ } }));
      await until('the runs to end', async () => (await countRuns(served, 'COMPLETED')) === runs, 200);
      const seconds = (performance.now() - start) / 1000;
      if (passed.length !== runs || new Set(passed).size !== runs)
        throw new Error(`${runs} runs made ${passed.length} calls that passed.`);
      const { totalCount } = (await served.ask('{ escalations(first: 1) { totalCount } }')).escalations;
      return { name, seconds, refusals, escalations: totalCount };
    } finally {
      await close();
    }
  });
}

export async function measureRates({ quick }: Options): Promise<Report> {
  const runs = quick ? 25 : 200;
  const results: Result[] = [];
  for (const pair of PAIRS) results.push(...(await Promise.all(pair.map((one) => measureCase(one, runs)))));
  const subject = `${runs} runs against an undeclared ${PER_SECOND} requests a second`;
  const findings = results.map(
    ({ name, seconds }): Finding => ({ name: `${subject}: ${name}`, value: seconds, unit: 's', atMost: 25 }),
  );
  const most = (figure: 'refusals' | 'escalations'): number => Math.max(...results.map((result) => result[figure]));
  findings.push(
    { name: 'The most refusals in any of those', value: most('refusals'), unit: 'refusals', atMost: 99 },
    { name: 'The most runs that went to a person', value: most('escalations'), unit: 'runs', atMost: 0 },
  );
  return { findings, figures: results };
}
