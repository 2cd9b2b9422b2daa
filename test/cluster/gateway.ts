import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { connect, createSecureServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import type { Project } from '../support/index.ts';

const UNAUTHENTICATED = { ':status': 200, 'content-type': 'application/grpc', 'grpc-status': 16 };

function makeCertificates({ directory }: Project) {
  const make = (name: string, ...args: string[]) => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`];
    const certificate = ['-x509', '-days', '2', '-subj', `/CN=${name}`, '-out', `${name}.pem`];
    execFileSync('openssl', ['req', ...key, ...certificate, ...args], { cwd: directory, stdio: 'pipe' });
  };
  make('ca');
  const signed = ['-CA', 'ca.pem', '-CAkey', 'ca.key', '-addext', 'basicConstraints=CA:FALSE'];
  for (const name of ['server', 'client']) make(name, ...signed, '-addext', 'subjectAltName=DNS:temporal.test');
}

/** The development server has no TLS or keys, so this stands before it and demands both. Gives the settings for it. */
export async function startGateway(project: Project, address: string, apiKey: string) {
  makeCertificates(project);
  const [ca, cert, key] = ['ca.pem', 'server.pem', 'server.key'].map((name) => project.read(name));
  const temporal = connect(`http://${address}`).on('error', () => {});
  const server = createSecureServer({ ca, cert, key, requestCert: true }).on('stream', (call, headers) => {
    call.on('error', () => {});
    if (headers.authorization !== `Bearer ${apiKey}`) return call.respond(UNAUTHENTICATED, { endStream: true });
    const relayed = temporal.request({ ...headers, ':scheme': 'http' }).on('error', () => call.destroy());
    let trailers = {};
    relayed.on('trailers', (received) => {
      trailers = received;
    });
    relayed.on('response', (reply) => {
      if (call.destroyed) return;
      if ('grpc-status' in reply) return call.respond(reply, { endStream: true });
      call.on('wantTrailers', () => call.sendTrailers(trailers)).respond(reply, { waitForTrailers: true });
      relayed.pipe(call);
    });
    call.on('close', () => relayed.destroy()).pipe(relayed);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    temporal.destroy();
  });
  return {
    address: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    tls: { caFile: 'ca.pem', certFile: 'client.pem', keyFile: 'client.key', serverName: 'temporal.test' },
  };
}
