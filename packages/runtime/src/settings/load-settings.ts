import { existsSync } from 'node:fs';
import path from 'node:path';
import { Problems } from '../files/problems.ts';
import { readDocument } from '../files/read-document.ts';
import { messageOf } from '../files/wording.ts';
import { DAY_MS } from '../timers.ts';
import { readDotEnv } from './dot-env.ts';
import { oidcSettings } from './oidc.ts';
import { checkProvider, resolveProviders } from './resolve-providers.ts';
import { fillSecrets, secretsNamedIn } from './secrets.ts';
import type { Limits, Settings, TemporalSettings } from './settings.ts';
import { type SettingsFile, settingsFile } from './settings-file.ts';

const FILE_NAMES = ['reweave.yaml', 'reweave.yml', 'reweave.json'];
const FILE_LIMIT = { bytes: 2 ** 20 };

export const DEFAULT_LIMITS: Limits = {
  nodes: 50_000,
  workflowBytes: 16 * 2 ** 20,
  valueBytes: 8 * 2 ** 20,
  fileBytes: 64 * 2 ** 20,
  runBytes: 128 * 2 ** 20,
  nesting: 100,
  requestBytes: 10 * 2 ** 20,
  queryDepth: 15,
  queryCost: 200_000,
  pageSize: 200,
  requestsPerMinute: 12_000,
  activeRuns: 256,
  queuedRuns: 10_000,
};

export interface SettingsOptions {
  /** The project's folder, and what the other paths are relative to. */
  directory: string;
  /** A settings file, whose folder is then the project's; or the settings themselves, in the file's form. */
  config?: string | object;
  data?: string;
  /** Default: the process's. */
  env?: Settings['env'];
}

type Place = Pick<Settings, 'directory' | 'file' | 'dataDirectory' | 'env' | 'dotEnv'>;

export async function loadSettings(options: SettingsOptions): Promise<Settings> {
  const { config = FILE_NAMES.find((name) => existsSync(path.resolve(options.directory, name))) ?? {} } = options;
  const file = typeof config === 'string' ? path.resolve(options.directory, config) : undefined;
  const directory = file ? path.dirname(file) : path.resolve(options.directory);
  const dataDirectory = options.data ? path.resolve(options.directory, options.data) : path.join(directory, '.reweave');
  const dotEnv = await readDotEnv(path.join(directory, '.env'), FILE_LIMIT);
  const env = { ...dotEnv, ...(options.env ?? process.env) };

  const { value, problems } = file
    ? await readDocument(file, FILE_LIMIT)
    : { value: config, problems: new Problems({ name: 'settings' }) };
  const written = problems.parse(settingsFile, value ?? {});
  const settings = written && withDefaults(written, { directory, file, dataDirectory, env, dotEnv }, problems);
  if (settings) crossCheck(settings, problems);
  if (!settings || problems.any) throw problems.toError();
  return settings;
}

function withDefaults(file: SettingsFile, place: Place, problems: Problems): Settings {
  const { breaker = {}, retry = {} } = file;
  const delayMs = retry.delay ?? Math.min(1000, retry.maxDelay ?? 1000);
  return {
    ...place,
    // One that is left blank does not take the place of a workflow's own.
    vars: Object.fromEntries(Object.entries(file.vars ?? {}).filter(([, value]) => value !== null)),
    providers: resolveProviders(file.providers ?? {}, place.env, problems),
    models: new Map(Object.entries(file.models ?? {})),
    mcp: new Map(Object.entries(file.mcp ?? {})),
    fallback: file.fallback ?? [],
    reviewers: file.reviewers,
    planner: file.planner ?? [],
    breaker: { threshold: breaker.threshold ?? 5, cooldownMs: breaker.cooldown ?? 30_000 },
    retry: { delayMs, maxDelayMs: retry.maxDelay ?? Math.max(30_000, delayMs), maxWaitMs: retry.maxWait ?? 600_000 },
    leaseMs: file.lease ?? 10_000,
    drainMs: file.drain ?? 25_000,
    retentionMs: file.retention ?? 30 * DAY_MS,
    synchronous: file.synchronous ?? 'normal',
    signingKeyEnv: file.signingKeyEnv,
    notify: (file.notify ?? []).map((target) => ({ ...target, format: target.format ?? 'webhook' })),
    publicUrl: file.publicUrl,
    oidc: file.oidc && oidcSettings(file.oidc, file.publicUrl, problems),
    limits: { ...DEFAULT_LIMITS, ...file.limits },
    database: file.database && databaseUrl(file.database, place.env, problems),
    databaseSecrets: secretsNamedIn(file.database ?? ''),
    temporal: file.temporal && temporalSettings(file.temporal, place.directory),
  };
}

function databaseUrl(written: string, env: Settings['env'], problems: Problems): string | undefined {
  // A secret inside the URL is a password or a name, which may hold @ or /. One that starts it is the URL itself.
  const escaped = Object.fromEntries(
    secretsNamedIn(written).map((name) => [name, encodeURIComponent(env[name] ?? '')]),
  );
  try {
    const url = fillSecrets(written.trim(), written.trim().startsWith('{{') ? env : escaped);
    if (/^postgres(ql)?:\/\//.test(url)) return url;
    problems.add(['database'], 'Expected a URL that starts with postgresql://. Leave this out to use SQLite.');
  } catch (error) {
    problems.add(['database'], messageOf(error));
  }
  return undefined;
}

function temporalSettings(written: NonNullable<SettingsFile['temporal']>, directory: string): TemporalSettings {
  const { namespace = 'default', taskQueue = 'reweave', tls } = written;
  if (typeof tls !== 'object') return { ...written, namespace, taskQueue };
  const [caFile, certFile, keyFile] = [tls.caFile, tls.certFile, tls.keyFile].map(
    (file) => file && path.resolve(directory, file),
  );
  return { ...written, namespace, taskQueue, tls: { ...tls, caFile, certFile, keyFile } };
}

function crossCheck(settings: Settings, problems: Problems): void {
  for (const chain of ['fallback', 'reviewers', 'planner'] as const) {
    for (const [index, model] of (settings[chain] ?? []).entries())
      checkProvider(model, [chain, index], settings.providers, problems);
  }
  for (const model of settings.models.keys()) checkProvider(model, ['models', model], settings.providers, problems);
  if (settings.temporal && !settings.database && !problems.any) {
    problems.add(['temporal'], 'A cluster keeps its data in PostgreSQL. Set database as well.');
  }
  if (settings.signingKeyEnv && !settings.env[settings.signingKeyEnv]) {
    problems.add(['signingKeyEnv'], `${settings.signingKeyEnv} is not set. Set it in the environment or in .env.`);
  }
}
