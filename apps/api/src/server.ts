import { once, setMaxListeners } from 'node:events';
import { createServer, type Server } from 'node:http';
import {
  createSignInCode,
  openCatalog,
  openIdentityProvider,
  type Runtime,
  type Settings,
  startLoop,
} from '@reweave/runtime';
import { type Logger, pino } from 'pino';
import type { Demo } from './context.ts';
import type { Gateway } from './gateway.ts';
import { errorFormatter } from './guards/errors.ts';
import { RateLimit } from './guards/rate-limit.ts';
import { createApp } from './http/app.ts';
import { listenOn } from './http/listen.ts';
import { createSockets, type Sockets } from './http/sockets.ts';
import { createSchema } from './schema/index.ts';
import { Tenants } from './tenants.ts';
import { openTracer } from './tracing/tracer.ts';

const DISCOVER_MS = 2000;
/** How long clients get to finish once the server closes. */
const CLOSE_GRACE_MS = 5000;
/** Longer than a load balancer's usual 60 s, so that it never sends on a connection that is being closed. */
const KEEP_ALIVE_MS = 65_000;

export interface ServerOptions {
  settings: Settings;
  host: string;
  /** 0 takes a free one. */
  port: number;
  /** The tenant that is created if need be, and that sign-in links are for. */
  tenant?: string;
  log?: Logger;
  /** The console's static export. */
  consoleDirectory?: string;
  demo?: Demo;
}

export interface RunningServer {
  url: string;
  /** A new link that signs one browser in as an admin. */
  signInLink(): Promise<string>;
  /** Creates the tenant if it is new. */
  runtimeOf(tenant: string): Promise<Runtime>;
  /** Answers the requests in flight, then drains the runs. */
  close(): Promise<void>;
}

async function disconnectClients(http: Server, sockets: Sockets): Promise<void> {
  const closed = once(http.close(), 'close');
  sockets.close();
  const sweep = setInterval(() => http.closeIdleConnections(), 20);
  const deadline = setTimeout(() => {
    http.closeAllConnections();
    sockets.terminate();
  }, CLOSE_GRACE_MS);
  await closed;
  clearInterval(sweep);
  clearTimeout(deadline);
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { settings, demo, tenant = 'default', log = pino({ level: 'warn' }, process.stderr) } = options;
  const identityProvider = settings.oidc && openIdentityProvider(settings.oidc, settings);
  const [catalog, tracer] = [await openCatalog(settings, { watch: true }), await openTracer(settings.env, log)];
  const http = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  const host = { settings, catalog, demo, log, tracer, url: '' };
  const tenants = new Tenants(host);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const gateway: Gateway = {
    project: { settings, catalog, demo },
    tenants,
    identityProvider,
    schema: createSchema(demo),
    rateLimit: new RateLimit(settings.limits.requestsPerMinute),
    formatError: errorFormatter(log, settings.directory),
    log,
    closing: closing.signal,
  };
  const sockets = createSockets(gateway);
  http.on('request', await createApp(gateway, options.consoleDirectory)).on('upgrade', sockets.upgrade);

  const shutDown = async (): Promise<void> => {
    closing.abort();
    catalog.close();
    await disconnectClients(http, sockets);
    await tenants.close();
    await tracer?.close();
  };
  try {
    // The port comes first: a server that cannot have it must not take over any run.
    host.url = await listenOn(http, options.host, options.port);
    await tenants.ensure(tenant);
  } catch (error) {
    await shutDown();
    throw error;
  }
  const discovery = startLoop('Looking for tenants', log, () => tenants.discover().then(() => DISCOVER_MS));

  let closed: Promise<void> | undefined;
  const runtimeOf = async (name: string): Promise<Runtime> => (await tenants.ensure(name)).runtime;
  return {
    url: host.url,
    runtimeOf,
    async signInLink() {
      const code = await createSignInCode((await runtimeOf(tenant)).store, tenant);
      return `${settings.publicUrl ?? host.url}/sign-in?code=${code}`;
    },
    close: () => (closed ??= discovery.close().then(shutDown)),
  };
}
