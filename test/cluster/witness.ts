import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface Visit {
  runId: string;
  step: string;
  pid: number;
  /** It gets no answer until `release`. */
  held: boolean;
}

/** Each step reports to the witness, and a run whose input has `hold: <step>` is kept waiting there. */
export const STEPS = `
const tell = async (step, { runId, input, signal }) => {
  const body = JSON.stringify({ runId, step, pid: process.pid, held: input.hold === step });
  await (await fetch(process.env.WITNESS, { method: 'POST', body, signal })).text();
};
export const visit = (context) => tell(context.nodeId, context).then(() => process.pid);
export const undo = (context) => tell('undo', context);
export const check = (context) => (context.output === 'good' ? tell('check', context).then(() => ({ pass: true })) : { pass: false });
export const block = async (context) => {
  await tell('block', context);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, context.input.blockMs);
  return process.pid;
};`;

export const call = (name = 'visit') => ({ call: `./steps.mjs#${name}` });

/** An HTTP server that counts effects from outside the cluster. */
export async function startWitness(answerMs = 0) {
  const visits: Visit[] = [];
  const waiting: (() => void)[] = [];
  const released = new Set<string>();
  const server = createServer(async (request, response) => {
    const visit = (await json(request).catch(() => undefined)) as Visit | undefined;
    if (!visit) return;
    visits.push(visit);
    if (visit.held && !released.has(visit.runId)) waiting.push(() => response.end());
    else setTimeout(() => response.end(), answerMs);
  }).listen(0, '127.0.0.1');
  // A step that failed on a connection closed under it would be a fault of the test.
  server.keepAliveTimeout = 600_000;
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    visits,
    of: (id: string, name?: string) => visits.filter(({ runId, step }) => runId === id && (name ?? step) === step),
    /** The runs that have been held so far are never held again. */
    release() {
      for (const { runId, held } of visits) if (held) released.add(runId);
      for (const answer of waiting.splice(0)) answer();
    },
    close: () => server.close().closeAllConnections(),
  };
}
