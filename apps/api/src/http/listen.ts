import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { ReweaveError } from '@reweave/engine';

const ADVICE: Record<string, (host: string, port: number) => string> = {
  EADDRINUSE: (host, port) =>
    `Port ${port} on ${host} is in use. Stop what is using it, or choose another with --port.`,
  EACCES: (_, port) => `This user may not listen on port ${port}. Choose one above 1023 with --port.`,
  EADDRNOTAVAIL: (host) => `${host} is not an address of this machine. Choose another with --host.`,
};

/** Returns the address at which a browser on this machine reaches the server. */
export async function listenOn(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    const advice =
      ADVICE[code]?.(host, port) ?? `Cannot listen on ${host}, port ${port}: ${message}. Check --host and --port.`;
    throw new ReweaveError('BAD_USER_INPUT', advice, { cause: error });
  }
  const name = host === '0.0.0.0' || host === '::' ? 'localhost' : host;
  return `http://${name.includes(':') ? `[${name}]` : name}:${(server.address() as AddressInfo).port}`;
}
