import type { TemporalSettings } from '@reweave/cluster';
import type { Audience, JsonObject, ModelFacts, Policy, Rate } from '@reweave/engine';

export const PROVIDER_TYPES = ['openai', 'anthropic', 'google', 'deepseek', 'groq', 'openai-compatible'] as const;
export type ProviderType = (typeof PROVIDER_TYPES)[number];

export interface ProviderSettings {
  name: string;
  type: ProviderType;
  baseUrl?: string;
  /** Absent for a server that takes no key. */
  apiKeyEnv?: string;
  stream: boolean;
  /** These two are absent where the default applies, which depends on the model. */
  timeoutMs?: number;
  hedgeMs?: number | false;
  concurrency: number;
  rate?: { requests?: Rate; tokens?: Rate };
  /** A label for people. Nothing behaves differently for it. */
  simulated: boolean;
}

export interface NotifySettings {
  /** May hold `{{ secrets.NAME }}`. */
  url: string;
  format: 'webhook' | 'slack';
  /** Every audience if absent. */
  audience?: Audience[];
  /** The variable that holds the Standard Webhooks secret. */
  secretEnv?: string;
}

/** Its texts may hold `{{ secrets.NAME }}`. */
export type McpServerSettings =
  { run: string[]; env?: Record<string, string> } | { url: string; headers?: Record<string, string> };

export type { TemporalSettings };

export interface OidcSettings {
  issuer: string;
  clientId: string;
  /** Absent for a public client. */
  clientSecretEnv?: string;
  /** The groups that give each role. */
  roles: Record<'ADMIN' | 'OPERATOR' | 'VIEWER', string[]>;
  label: string;
  /** Absent where the default applies, which depends on the provider. */
  scopes?: string[];
  nameClaim: string;
  groupsClaim: string;
  sessionMs: number;
  tenant: string;
}

export interface Limits {
  nodes: number;
  workflowBytes: number;
  /** One input or output. */
  valueBytes: number;
  /** One file. */
  fileBytes: number;
  /** All outputs of one run together. */
  runBytes: number;
  nesting: number;
  requestBytes: number;
  queryDepth: number;
  queryCost: number;
  pageSize: number;
  /** For each token. */
  requestsPerMinute: number;
  /** Runs that one process drives at a time for a tenant. */
  activeRuns: number;
  /** Runs that wait for one of those places. */
  queuedRuns: number;
}

/** A project's validated settings, with defaults filled in. */
export interface Settings {
  /** Absolute. It holds `reweave.yaml`, `.env` and `workflows/`. */
  directory: string;
  /** Absolute. The file that these were read from, if any. */
  file?: string;
  /** Absolute. It holds one directory a tenant. */
  dataDirectory: string;
  /** The process's environment, over `.env`. It holds secrets: never store or log it. */
  env: Record<string, string | undefined>;
  /** What `.env` holds, also where the process's environment overrides it. Never store or log it. */
  dotEnv: Record<string, string | undefined>;
  /** Plain values for templates. They win over a workflow's own. */
  vars: JsonObject;
  /** Those in the file, and the built-in ones under their type's name. */
  providers: Map<string, ProviderSettings>;
  /** What the file says of models, by `provider/model`. */
  models: Map<string, Partial<Omit<ModelFacts, 'id'>>>;
  mcp: Map<string, McpServerSettings>;
  fallback: string[];
  reviewers?: string[];
  planner: string[];
  breaker: { threshold: number; cooldownMs: number };
  retry: Policy['retry'];
  leaseMs: number;
  drainMs: number;
  retentionMs: number;
  synchronous: 'normal' | 'full';
  /** The variable that holds the key that signs chain heads. */
  signingKeyEnv?: string;
  notify: NotifySettings[];
  /** Where people reach the console, for links. */
  publicUrl?: string;
  oidc?: OidcSettings;
  limits: Limits;
  /** A PostgreSQL URL, with its secrets filled in. SQLite is used without one. */
  database?: string;
  /** The variables that were filled into `database`. */
  databaseSecrets?: string[];
  temporal?: TemporalSettings;
}
