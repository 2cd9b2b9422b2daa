import { ReweaveError } from '@reweave/engine';
import type { Store } from '@reweave/runtime';
import type { RequestHandler } from 'express';
import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import type { Gateway } from '../gateway.ts';
import { METRICS, type Metric } from '../statistics/metrics.ts';
import { readSums } from '../statistics/sums.ts';
import { credentialOf, requireCaller } from './identity.ts';

async function render(stores: Store[], metrics: Metric[]): Promise<string> {
  const registry = new Registry();
  const sums = await Promise.all(stores.map((store) => readSums(store, { topic: 'run' })));
  for (const { name, help, labels = [], mayFall, read } of metrics) {
    const options = { name: `reweave_${name}`, help, labelNames: labels, registers: [registry] };
    const metric = name.endsWith('_total') && !mayFall ? new Counter(options) : new Gauge(options);
    for (const [index, store] of stores.entries()) {
      for (const [values, amount] of await read(store, sums[index] ?? [])) metric.inc(values, amount);
    }
  }
  return registry.metrics();
}

let processRegistry: Registry | undefined;

function processMetrics(): Promise<string> {
  if (!processRegistry) {
    processRegistry = new Registry();
    collectDefaultMetrics({ register: processRegistry });
  }
  return processRegistry.metrics();
}

/** Without a token: counts summed over all tenants, and the process's own. With one: all of that tenant's. */
export function metrics({ tenants, rateLimit }: Gateway): RequestHandler {
  let shared: Promise<string> | undefined;
  const renderShared = async (): Promise<string> => {
    const stores = tenants.open().map(({ runtime }) => runtime.store);
    return `${await render(
      stores,
      METRICS.filter(({ secret }) => !secret),
    )}\n${await processMetrics()}`;
  };
  return async (request, response) => {
    if (!request.headers.authorization) {
      // Requests without a token have no rate limit, so those that overlap share one reading.
      shared ??= renderShared().finally(() => {
        shared = undefined;
      });
      return void response.type(Registry.PROMETHEUS_CONTENT_TYPE).send(await shared);
    }
    const { viewer, tenant } = await requireCaller(tenants, credentialOf(request));
    if (viewer.role === 'WORKER')
      throw new ReweaveError('FORBIDDEN', "A worker's token cannot read metrics. Use a viewer's.");
    rateLimit.take(viewer.id);
    response.type(Registry.PROMETHEUS_CONTENT_TYPE).send(await render([tenant.runtime.store], METRICS));
  };
}
