import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import type { Logger } from 'pino';
import { recordSpans } from './spans.ts';
import type { Tracer } from './tracer.ts';

/** Below the processor's queue, which drops what does not fit, so a large run loses no span. */
const SPANS_PER_FLUSH = 500;

export async function createTracer(protocol: 'http/protobuf' | 'http/json', log: Logger): Promise<Tracer> {
  const { OTLPTraceExporter } = await (protocol === 'http/json'
    ? import('@opentelemetry/exporter-trace-otlp-http')
    : import('@opentelemetry/exporter-trace-otlp-proto'));
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'reweave' }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
  const tracer = provider.getTracer('reweave');
  const warn = (error: unknown): void => log.warn({ problem: String(error) }, 'Traces were not exported');

  const exportRuns: Tracer['trace'] = async (store, runIds) => {
    let spans = 0;
    for (const id of runIds) {
      const records = await store.ledger.read(id);
      for (const _ of records ? recordSpans(tracer, records, store.tenant) : []) {
        if (++spans % SPANS_PER_FLUSH === 0) await provider.forceFlush();
      }
    }
    await provider.forceFlush();
  };
  return {
    // A collector that is down costs one failed export for each batch of runs, and the rest of that batch.
    trace: (store, runIds) => exportRuns(store, runIds).catch(warn),
    close: () => provider.shutdown().catch(warn),
  };
}
