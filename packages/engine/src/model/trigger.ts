import type { Json } from './json.ts';

export const WEBHOOK_SCHEMES = ['github', 'stripe', 'slack', 'standard', 'token'] as const;
export type WebhookScheme = (typeof WEBHOOK_SCHEMES)[number];

interface Common {
  /** Unique in its workflow. What is stored of it goes by this. */
  name: string;
  tenant: string;
  /** A template. */
  input?: Json;
}

export interface Schedule extends Common {
  type: 'schedule';
  cron: string;
  timezone: string;
  missed: 'latest' | 'all' | 'none';
  overlap: 'skip' | 'allow';
}

export interface Webhook extends Common {
  type: 'webhook';
  scheme: WebhookScheme;
  secretEnv: string;
  if?: string;
  /** Templates. With this it sends an event, and starts nothing. */
  event?: { name: string; key?: string };
}

export type Trigger = Schedule | Webhook;

/** At most `runs` unfinished runs of a workflow for each key. */
export interface Limit {
  runs: number;
  /** A template over `input`. */
  key?: string;
}

/** A limit as it applies to one run, with its key rendered for people to read. */
export interface RunLimit extends Limit {
  /** Equal for the runs that take turns with each other. */
  line: string;
}
