// How each kind of sender proves itself, and names a delivery.
import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import { isJsonObject, type Json, type Webhook, type WebhookScheme } from '@reweave/engine';
import { readSecret, secretFault } from '../settings/secrets.ts';
import type { Settings } from '../settings/settings.ts';
import { MINUTE_MS } from '../timers.ts';
import type { Delivery } from './delivery.ts';

const TOLERANCE_MS = 5 * MINUTE_MS;
const STANDARD_SECRET = /^(whsec_)?[A-Za-z0-9+/]{8,}={0,2}$/;

interface Proof {
  /** Any one of them will do, as a sender that changes its secret signs with both. */
  offered: string[];
  expected: string;
  /** Seconds since 1970, if the scheme signs them. */
  timestamp?: string;
}

interface Scheme {
  header: string;
  /** Takes that header's value. */
  proofOf(value: string, delivery: Delivery, secret: string): Proof;
  /** Equal for a delivery and its repeats. */
  idOf(delivery: Delivery, body: Json): string | undefined;
}

const digest = (...parts: (string | Buffer)[]): Buffer =>
  parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();

const sign = (key: string | Buffer, prefix: string, body: Buffer, encoding: 'hex' | 'base64' = 'hex'): string =>
  createHmac('sha256', key).update(prefix).update(body).digest(encoding);

const after = (prefix: string, items: string[]): string[] =>
  items.filter((item) => item.startsWith(prefix)).map((item) => item.slice(prefix.length));

function textIn(body: Json, field: string): string | undefined {
  const value = isJsonObject(body) ? body[field] : undefined;
  return typeof value === 'string' ? value : undefined;
}

const SCHEMES: Record<WebhookScheme, Scheme> = {
  github: {
    header: 'x-hub-signature-256',
    proofOf: (value, { body }, secret) => ({ offered: after('sha256=', [value]), expected: sign(secret, '', body) }),
    idOf: ({ headers, body }) => headers['x-github-delivery'] || digest(body).toString('hex'),
  },
  stripe: {
    header: 'stripe-signature',
    proofOf(value, { body }, secret) {
      const items = value.split(',').map((item) => item.trim());
      const [timestamp = ''] = after('t=', items);
      return { offered: after('v1=', items), expected: sign(secret, `${timestamp}.`, body), timestamp };
    },
    idOf: ({ body }, event) => textIn(event, 'id') || digest(body).toString('hex'),
  },
  slack: {
    header: 'x-slack-signature',
    proofOf(value, { headers: { 'x-slack-request-timestamp': timestamp = '' }, body }, secret) {
      return { offered: after('v0=', [value]), expected: sign(secret, `v0:${timestamp}:`, body), timestamp };
    },
    idOf: ({ headers: { 'x-slack-request-timestamp': timestamp }, body }, event) =>
      textIn(event, 'event_id') || textIn(event, 'trigger_id') || digest(`${timestamp}:`, body).toString('hex'),
  },
  standard: {
    header: 'webhook-signature',
    proofOf(value, { headers: { 'webhook-id': id, 'webhook-timestamp': timestamp = '' }, body }, secret) {
      const key = Buffer.from(secret.replace(/^whsec_/, ''), 'base64');
      const offered = id ? after('v1,', value.split(' ')) : [];
      return { offered, expected: sign(key, `${id}.${timestamp}.`, body, 'base64'), timestamp };
    },
    idOf: ({ headers }) => headers['webhook-id'],
  },
  token: {
    header: 'authorization',
    proofOf: (value, _, secret) => ({ offered: /^bearer +(.+)$/i.exec(value)?.slice(1) ?? [], expected: secret }),
    idOf: ({ headers }) => headers['idempotency-key'] || undefined,
  },
};

/** Why this machine cannot verify the webhook's deliveries. */
export function webhookFault({ scheme, secretEnv }: Webhook, env: Settings['env']): string | undefined {
  if (secretFault(secretEnv, env))
    return `${secretEnv} is not set, or is too short for a secret, so every delivery is refused. Set it in the environment or in .env.`;
  if (scheme !== 'standard' || STANDARD_SECRET.test(readSecret(secretEnv, env))) return undefined;
  return `${secretEnv} is not whsec_ followed by base64, so every delivery is refused. Copy the secret from the sender.`;
}

/** Whether the delivery has the header in which this kind of sender proves itself. */
export function isMeantFor({ scheme }: Webhook, { headers }: Pick<Delivery, 'headers'>): boolean {
  return headers[SCHEMES[scheme].header] !== undefined;
}

/** Why the delivery is not to be trusted, in words that quote nothing of it. */
export function whyRefused(
  webhook: Webhook,
  delivery: Delivery,
  env: Settings['env'],
  now: number,
): string | undefined {
  const fault = webhookFault(webhook, env);
  if (fault) return fault;
  const { header, proofOf } = SCHEMES[webhook.scheme];
  const value = delivery.headers[header];
  if (value === undefined) return `It has no ${header} header.`;
  const { offered, expected, timestamp } = proofOf(value, delivery, readSecret(webhook.secretEnv, env));
  // Digests are of one length, so the time that this takes tells nothing of the secret's.
  if (!offered.some((proof) => timingSafeEqual(digest(proof), digest(expected))))
    return `Its ${header} header does not match ${webhook.secretEnv}. Check that the sender has the same secret.`;
  if (timestamp === undefined || Math.abs(now - Number(timestamp) * 1000) <= TOLERANCE_MS) return undefined;
  return "Its timestamp is over 5 minutes from this server's clock.";
}

export function deliveryIdOf({ scheme }: Webhook, delivery: Delivery, body: Json): string | undefined {
  return SCHEMES[scheme].idOf(delivery, body);
}
