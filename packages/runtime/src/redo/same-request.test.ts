// A write that is `idempotent` by its key is known to its service only for as long as the key stays.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { startSimulator } from '../../../simulator/src/index.ts';
import { rerun } from './index.ts';
import { pure, shop } from './testing/shop.ts';

/** It charges once for each key, and refuses a country's full name. */
async function bank() {
  const charges = new Map();
  const server = createServer(async (request, response) => {
    const body = await text(request);
    if (request.url === '/charge') charges.set(request.headers['idempotency-key'], body);
    response.writeHead(body.includes('Sweden') ? 422 : 200).end('country must be an ISO code');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const charge = (need, body) => ({ needs: need, idempotent: true, http: { url: `${url}/charge`, body } });
  return { url, charge, charged: () => [...charges.values()] };
}

test('a model that is asked again does not have an unchanged charge made twice', async () => {
  const { url, charge, charged } = await bank();
  const simulator = await startSimulator({
    script: ({ prompt }) => ({ json: { cents: 5, country: prompt.includes('ISO code') ? 'SE' : 'Sweden' } }),
  });
  onTestFinished(() => simulator.close());
  const nodes = {
    ask: { llm: { prompt: 'Where?' }, schema: { type: 'object' } },
    pay: charge('ask', 'cents={{ needs.ask.cents }}'),
    ship: { needs: ['ask', 'pay'], http: { url, body: { country: '{{ needs.ask.country }}' } } },
  };
  const config = { providers: { main: { baseUrl: simulator.baseUrl('main'), simulated: true } }, fallback: ['main/m'] };
  const { head } = await (await shop({ nodes }, { config })).run();
  expect([head.status, simulator.calls.length, charged()]).toEqual(['COMPLETED', 2, ['cents=5']]);
});

test('a rerun charges again only for a changed request, or from that very node', async () => {
  const { charge, charged } = await bank();
  const flow = (cents) => ({
    nodes: { fee: pure(cents), pay: charge('fee', 'cents={{ needs.fee }}'), note: pure(1, { needs: 'pay' }) },
  });
  const { runtime, run, rested, define } = await shop(flow(5));
  let runId = (await run()).head.id;
  const again = async (from) => {
    runId = (await rested(await rerun(runtime, { runId, from }))).head.id;
    return charged();
  };
  for (const from of ['fee', 'note', 'fee']) expect(await again(from)).toEqual(['cents=5']);
  expect(await again('pay')).toEqual(['cents=5', 'cents=5']);
  define(flow(7));
  expect(await again('fee')).toEqual(['cents=5', 'cents=5', 'cents=7']);
});

test('a corrected output has a charge made anew only if that changes it', async () => {
  const { charge, charged } = await bank();
  const nodes = { fee: pure({ cents: 5 }), pay: charge('fee', 'cents={{ needs.fee.cents }}') };
  const { runtime, run, rested, decide } = await shop({ nodes });
  const { id } = (await run()).head;
  const correct = async (output) => {
    await runtime.runs.request(id, { type: 'flag', nodeId: 'fee', by: 'ana', reason: 'Wrong' });
    await decide(await rested(id), { action: 'PROVIDE_OUTPUT', output });
    return charged();
  };
  expect(await correct({ cents: 5, vat: 1 })).toEqual(['cents=5']);
  expect(await correct({ cents: 7 })).toEqual(['cents=5', 'cents=7']);
  expect(await correct({ cents: 5 })).toEqual(['cents=5', 'cents=7', 'cents=5']);
});
