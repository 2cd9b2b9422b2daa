import { ReweaveError } from '@reweave/engine';
import type { Settings, Store } from '@reweave/runtime';
import type { Logger } from 'pino';

export interface Tracer {
  /** Exports a trace for each of these finished runs. It is best effort, and never holds a run up. */
  trace(store: Store, runIds: string[]): Promise<void>;
  close(): Promise<void>;
}

/** Loads OpenTelemetry only if its standard variables name a collector. */
export async function openTracer(env: Settings['env'], log: Logger): Promise<Tracer | undefined> {
  const wanted = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT;
  if (!wanted || env.OTEL_SDK_DISABLED?.toLowerCase() === 'true' || env.OTEL_TRACES_EXPORTER === 'none')
    return undefined;
  const protocol = env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || 'http/protobuf';
  if (protocol !== 'http/protobuf' && protocol !== 'http/json') {
    throw new ReweaveError(
      'BAD_USER_INPUT',
      `Traces cannot be sent as "${protocol}". Set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf or http/json, with the collector's HTTP port (4318).`,
    );
  }
  // The SDK reads only the process's environment, and these may come from .env.
  for (const [name, value] of Object.entries(env)) if (name.startsWith('OTEL_') && value) process.env[name] ??= value;
  const { createTracer } = await import('./otlp.ts');
  return createTracer(protocol, log);
}
