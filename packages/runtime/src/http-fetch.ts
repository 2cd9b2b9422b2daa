import { ReweaveError } from '@reweave/engine';
import type * as Undici from 'undici';
import type { Settings } from './settings/settings.ts';

type Env = Settings['env'];

const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/;
/** By default undici gives up after five minutes of silence, whatever the caller's own deadline. */
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };

const dispatchers = new Map<string, Undici.Dispatcher>();
let library: Promise<typeof Undici> | undefined;

/**
 * `fetch` for all that Reweave sends. Once connected, only `init.signal` ends the wait. It goes through the proxy that
 * `env` names, except to this machine, and follows no redirect.
 */
export async function httpFetch(url: string | URL, init: RequestInit, env: Env): Promise<Response> {
  // Loaded when first needed: a run that sends nothing would otherwise pay for it.
  library ??= import('undici');
  const undici = await library;
  const route = routeOf(LOOPBACK.test(new URL(url).hostname) ? {} : env);
  const key = JSON.stringify(route);
  const dispatcher = dispatchers.get(key) ?? new undici.EnvHttpProxyAgent({ ...route, ...PATIENT, proxyTunnel: false });
  dispatchers.set(key, dispatcher);
  const response = await undici.fetch(url, { ...(init as Undici.RequestInit), redirect: 'manual', dispatcher });
  return response as unknown as Response;
}

function routeOf(env: Env): { httpProxy: string; httpsProxy: string; noProxy: string } {
  const read = (name: string): string => (env[name.toLowerCase()] || env[name] || '').trim();
  const proxy = (name: string): string => {
    const written = read(name);
    const address = written === '' || written.includes('://') ? written : `http://${written}`;
    if (address === '' || URL.canParse(address)) return address;
    // The value is not quoted, since it may hold a password.
    throw new ReweaveError('BAD_USER_INPUT', `${name} is not a URL. Write it as in http://proxy.example.com:3128`);
  };
  return { httpProxy: proxy('HTTP_PROXY'), httpsProxy: proxy('HTTPS_PROXY'), noProxy: read('NO_PROXY') };
}
