import { type Audience, ReweaveError, stringifyJson } from '@reweave/engine';
import { httpFetch } from '../http-fetch.ts';
import { fillSecrets } from '../settings/index.ts';
import type { NotifySettings, Settings } from '../settings/settings.ts';
import { sha256 } from '../store/chain.ts';
import { FORMATS, type Notice } from './notice.ts';

const TIMEOUT_MS = 15_000;

/** One entry of `notify`. Its URL may be a secret, so only its host is ever logged. */
export interface NotifyTarget {
  id: string;
  host: string;
  audience?: Audience[];
  send(id: string, notice: Notice): Promise<Response>;
}

type Signer = (id: string, at: Date, body: string) => Record<string, string>;

async function signerFor({ secretEnv }: NotifySettings, { env }: Settings): Promise<Signer> {
  if (!secretEnv) return () => ({});
  const { Webhook } = await import('standardwebhooks');
  try {
    const webhook = new Webhook(env[secretEnv] ?? '');
    return (id, at, body) => ({ 'webhook-signature': webhook.sign(id, at, body) });
  } catch {
    throw new ReweaveError(
      'BAD_USER_INPUT',
      `Notifications cannot be signed: set ${secretEnv} to whsec_ followed by the output of "openssl rand -base64 32".`,
    );
  }
}

async function openTarget(entry: NotifySettings, settings: Settings): Promise<NotifyTarget> {
  const url = URL.parse(fillSecrets(entry.url, settings.env));
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    const place = settings.notify.indexOf(entry) + 1;
    throw new ReweaveError('BAD_USER_INPUT', `Entry ${place} of notify needs an http or https URL with no user name.`);
  }
  const sign = await signerFor(entry, settings);
  return {
    id: sha256(`${entry.format} ${entry.url}`),
    host: url.host,
    audience: entry.audience,
    send(id, notice) {
      const at = new Date();
      const body = stringifyJson(FORMATS[entry.format](notice));
      const headers = {
        'content-type': 'application/json',
        'webhook-id': id,
        'webhook-timestamp': String(Math.floor(at.getTime() / 1000)),
        ...sign(id, at, body),
      };
      return httpFetch(url, { method: 'POST', headers, body, signal: AbortSignal.timeout(TIMEOUT_MS) }, settings.env);
    },
  };
}

/** Refuses an entry that could never be delivered to. */
export function openTargets(settings: Settings): Promise<NotifyTarget[]> {
  return Promise.all(settings.notify.map((entry) => openTarget(entry, settings)));
}
