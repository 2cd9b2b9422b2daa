import { readFileSync } from 'node:fs';
import { refuseInput } from '@reweave/engine';

/** The `temporal` setting. */
export interface TemporalSettings {
  address: string;
  namespace: string;
  taskQueue: string;
  apiKeyEnv?: string;
  /** Paths are absolute. */
  tls?: boolean | { caFile?: string; certFile?: string; keyFile?: string; serverName?: string };
}

/** As Temporal's packages take it. Reweave's published types must not import theirs. */
interface Tls {
  serverNameOverride?: string;
  serverRootCACertificate?: Uint8Array;
  clientCertPair?: { crt: Uint8Array; key: Uint8Array };
}

/** Where Temporal is and how to sign in, as plain data that a thread can be given. */
export interface TemporalTarget {
  connection: { address: string; apiKey?: string; tls?: boolean | Tls };
  namespace: string;
  taskQueue: string;
  /** How long Temporal waits for a silent worker. */
  heartbeatTimeoutMs: number;
}

function read(setting: string, file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return refuseInput(`temporal.tls.${setting} names ${file}, which cannot be read (${code}). Correct the path.`);
  }
}

function tlsOf({ tls }: TemporalSettings): TemporalTarget['connection']['tls'] {
  if (typeof tls !== 'object') return tls;
  const { caFile, certFile, keyFile, serverName } = tls;
  if (!certFile !== !keyFile) refuseInput('Mutual TLS needs both temporal.tls.certFile and temporal.tls.keyFile.');
  return {
    serverNameOverride: serverName,
    serverRootCACertificate: caFile ? read('caFile', caFile) : undefined,
    clientCertPair:
      certFile && keyFile ? { crt: read('certFile', certFile), key: read('keyFile', keyFile) } : undefined,
  };
}

export function targetOf(
  settings: TemporalSettings,
  env: Record<string, string | undefined>,
  heartbeatTimeoutMs: number,
): TemporalTarget {
  const { address, namespace, taskQueue, apiKeyEnv } = settings;
  const apiKey = apiKeyEnv && env[apiKeyEnv];
  if (apiKeyEnv && !apiKey)
    refuseInput(`temporal.apiKeyEnv names ${apiKeyEnv}, which is not set. Set it in the environment or in .env.`);
  return { connection: { address, apiKey, tls: tlsOf(settings) }, namespace, taskQueue, heartbeatTimeoutMs };
}
