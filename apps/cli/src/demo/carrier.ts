// The service that the shipment example calls, and the simulated model that reads its addresses.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Call, Reply } from '@reweave/simulator';

const CODES: Record<string, string> = { Ireland: 'IE', Germany: 'DE', France: 'FR', Portugal: 'PT', Norway: 'NO' };

/** It writes a country as the message does, unless it has been told of the carrier's complaint. */
export function address({ prompt }: Call): Reply {
  const written = /Message: (?:.*? to )?(.*?)\.?$/m.exec(prompt)?.[1] ?? '';
  const [street = '', city = '', name = ''] = written.split(', ');
  return { json: { street, city, country: (prompt.includes('two-letter') && CODES[name]) || name } };
}

export interface Carrier {
  url: string;
  close(): void;
}

/** Like most services, it refuses with a status and a sentence, and has no hint for Reweave. */
export async function startCarrier(): Promise<Carrier> {
  const server = createServer(async (request, response) => {
    const given = (await json(request).catch(() => null)) as { country?: unknown } | null;
    const isValid = /^[A-Z]{2}$/.test(String(given?.country));
    const tracking = createHash('sha256').update(JSON.stringify(given)).digest('hex').slice(0, 10).toUpperCase();
    response.writeHead(isValid ? 201 : 422, { 'content-type': 'application/json' });
    response.end(JSON.stringify(isValid ? { tracking } : { message: 'country must be a two-letter ISO 3166 code' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
