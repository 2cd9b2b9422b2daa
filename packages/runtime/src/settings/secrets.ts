import { ReweaveError } from '@reweave/engine';
import { SHORTEST_SECRET } from '../values/secret-forms.ts';
import { USUAL_KEYS } from './built-in.ts';
import type { McpServerSettings, Settings } from './settings.ts';

const PLACEHOLDER = /\{\{\s*secrets\.(\w+)\s*\}\}/g;

export function unsetSecret(name: string): string {
  return `The secret ${name} is not set. Set it in the environment or in .env.`;
}

/** Why a workflow cannot read this variable as a secret. */
export function secretFault(name: string, env: Settings['env']): string | undefined {
  const value = Object.hasOwn(env, name) ? env[name] : undefined;
  if (!value) return unsetSecret(name);
  if (value.length >= SHORTEST_SECRET) return undefined;
  return `The secret ${name} is shorter than ${SHORTEST_SECRET} characters, so it cannot be kept hidden. If it is no secret, put it under vars and write {{ vars.${name} }}.`;
}

export function readSecret(name: string, env: Settings['env']): string {
  const value = Object.hasOwn(env, name) ? env[name] : undefined;
  if (value) return value;
  throw new ReweaveError('BAD_USER_INPUT', unsetSecret(name));
}

/** Replaces each `{{ secrets.NAME }}` in a setting. Settings take no other template. */
export function fillSecrets(text: string, env: Settings['env']): string {
  return text.replace(PLACEHOLDER, (_, name: string) => readSecret(name, env));
}

export function secretsNamedIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
}

export function mcpSecrets(server: McpServerSettings): string[] {
  return secretsNamedIn(JSON.stringify(server));
}

/** The variables that hold Reweave's own keys. No step inherits them, and their values are redacted. */
export function keyVariables(settings: Settings): string[] {
  return [
    ...Object.values(USUAL_KEYS).flat(),
    ...[...settings.providers.values()].map(({ apiKeyEnv }) => apiKeyEnv),
    ...settings.notify.flatMap(({ url, secretEnv }) => [secretEnv, ...secretsNamedIn(url)]),
    ...[...settings.mcp.values()].flatMap(mcpSecrets),
    ...(settings.databaseSecrets ?? []),
    settings.signingKeyEnv,
    settings.oidc?.clientSecretEnv,
    settings.temporal?.apiKeyEnv,
  ].filter((name) => name !== undefined);
}

/** The environment that child processes start from, less these variables too. */
export function inheritedEnv(settings: Settings, others: string[] = []): Settings['env'] {
  const withheld = new Set([...keyVariables(settings), ...others]);
  return Object.fromEntries(Object.entries(settings.env).filter(([name]) => !withheld.has(name)));
}
