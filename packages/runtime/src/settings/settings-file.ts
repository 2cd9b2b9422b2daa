import { AUDIENCES, stringifyJson } from '@reweave/engine';
import type { z } from 'zod';
import {
  count,
  duration,
  type Field,
  field,
  filledText,
  flag,
  flagOf,
  jsonObject,
  number,
  period,
  refuse,
  size,
  text,
  textOf,
  word,
} from '../files/fields.ts';
import { rate } from '../files/rate.ts';
import { isMapping } from '../files/spelled.ts';
import { either, fields, list, optional, record } from '../files/structure.ts';
import { parseDuration } from '../files/units.ts';
import { quote } from '../files/wording.ts';
import { oidcFile } from './oidc.ts';
import { secretsNamedIn } from './secrets.ts';
import { PROVIDER_TYPES } from './settings.ts';
import { variable } from './variable.ts';

export const modelId = field({ type: 'string', pattern: '^[^/]+/.+$' }, (value) => {
  const id = textOf(value).trim();
  return /^[^/\s,]+\/[^\s,]+$/.test(id)
    ? id
    : refuse(`Write one model as provider/model, as in openai/gpt-6.1-sol, not ${quote(id)}.`);
});

const writtenKey = field({ not: {} }, () =>
  refuse('A key is never written in a file. Put it in the environment or in .env, and name its variable in apiKeyEnv.'),
);

function readWebAddress(value: unknown): string {
  const address = textOf(value).trim();
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    refuse('Expected a URL that starts with http:// or https://.');
  return address;
}

const webAddress = field({ type: 'string' }, (value) => {
  const address = readWebAddress(value);
  if (new URL(address).password) refuse('A password is never written in a file. Take it out of the URL.');
  return address.replace(/\/$/, '');
});

const addressWithSecrets = field({ type: 'string' }, (value) =>
  secretsNamedIn(textOf(value)).length > 0 ? textOf(value).trim() : readWebAddress(value),
);

const hedge = field({ type: ['string', 'boolean'] }, (value) =>
  flagOf(value) === false ? (false as const) : parseDuration(textOf(value)),
);

const provider = fields({
  type: optional(word(PROVIDER_TYPES), "The API that it speaks. Default: the provider's name, if that is a type."),
  baseUrl: optional(webAddress, 'Where the API is. Required for openai-compatible.'),
  apiKeyEnv: optional(variable, 'The name of the environment variable that holds the key.'),
  apiKey: optional(writtenKey, 'Refused: use apiKeyEnv.'),
  stream: optional(flag, 'Whether replies are streamed. Default: true.'),
  timeout: optional(period, 'The longest silence, before or during a reply.'),
  hedge: optional(hedge, 'The wait for the first byte, after which the next model starts too; or false.'),
  concurrency: optional(count, 'Calls in flight at a time. Default: 16.'),
  rate: optional(
    fields({
      requests: optional(rate, 'Calls, as in 500/m.'),
      tokens: optional(rate, 'Tokens in and out, as in 30000/m.'),
    }),
    'The pace of calls, over all runs and processes.',
  ),
  simulated: optional(flag, 'Labels the provider as simulated wherever it is shown.'),
});

const price = number({ minimum: 0 });
const model = fields({
  family: optional(filledText, 'Models with the same weights share a family. Reviewers come from another.'),
  tier: optional(number({ minimum: 0 }), 'Higher is more capable.'),
  usdPerMillion: optional(fields({ input: price, output: price }), 'US dollars for a million tokens.'),
});

const notification = fields({
  url: addressWithSecrets.describe('Where to post. It may hold {{ secrets.NAME }}.'),
  format: optional(word(['webhook', 'slack']), 'Default: webhook.'),
  audience: optional(list(word(AUDIENCES)), 'Whose escalations go here. Default: all.'),
  secretEnv: optional(variable, 'The variable that holds the Standard Webhooks signing secret.'),
});

const withSecrets = text.refine(
  (value) => value.split('{{').length - 1 === secretsNamedIn(value).length,
  'The only template that the settings take is {{ secrets.NAME }}.',
);

const mcpServer = either(
  (value) => isMapping(value) && 'url' in value,
  fields({
    url: addressWithSecrets.describe('Where it speaks Streamable HTTP. It may hold {{ secrets.NAME }}.'),
    headers: optional(record(withSecrets), 'Their values may hold {{ secrets.NAME }}.'),
  }),
  fields({
    run: list(withSecrets)
      .refine(([program]) => program?.trim(), 'The list starts with the program to run.')
      .describe("[program, args…], started with no shell in the project's folder."),
    env: optional(record(withSecrets), 'Its environment, beside PATH and HOME. Values may hold {{ secrets.NAME }}.'),
  }),
);

const limits = fields({
  nodes: optional(count, 'Nodes in a run. Default: 50000.'),
  workflowBytes: optional(size, 'One workflow file. Default: 16MiB.'),
  valueBytes: optional(size, 'One input or output. Default: 8MiB.'),
  fileBytes: optional(size, 'One file. Default: 64MiB.'),
  runBytes: optional(size, 'All outputs of one run together. Default: 128MiB.'),
  nesting: optional(number({ minimum: 1, maximum: 400 }, 'integer'), 'Levels of JSON. Default: 100.'),
  requestBytes: optional(size, 'One GraphQL request. Default: 10MiB.'),
  queryDepth: optional(count, 'The depth of a GraphQL query. Default: 15.'),
  queryCost: optional(count, 'The cost of a GraphQL query. Default: 200000.'),
  pageSize: optional(count, 'Rows in a page. Default: 200.'),
  requestsPerMinute: optional(count, 'API requests for each token. Default: 12000.'),
  activeRuns: optional(count, 'Runs that one process drives at a time for a tenant. Default: 256.'),
  queuedRuns: optional(count, 'Runs that wait for one of those places. Default: 10000.'),
});

const tlsFiles = fields({
  caFile: optional(filledText, 'The certificate authority to trust.'),
  certFile: optional(filledText, "The client's certificate."),
  keyFile: optional(filledText, "The client's private key."),
  serverName: optional(filledText, "The name to expect in the server's certificate."),
});
const tls: Field<boolean | z.output<typeof tlsFiles>> = either(isMapping, tlsFiles, flag);

const temporal = fields({
  address: filledText.describe('host:port of the Temporal frontend.'),
  namespace: optional(filledText, 'Default: default.'),
  taskQueue: optional(filledText, 'Default: reweave.'),
  apiKeyEnv: optional(variable, "The variable that holds Temporal's API key."),
  tls: optional(tls, 'true, or the files for mutual TLS.'),
});

export const vars = jsonObject.refine(
  (values) => secretsNamedIn(stringifyJson(values)).length === 0,
  'Vars are plain values that are shown, and are not read as templates. Read the secret where it is used.',
);

export const settingsFile = fields({
  vars: optional(vars, "Plain values for {{ vars.name }} in every workflow. They win over a workflow's own."),
  providers: optional(record(provider), 'LLM providers by name. The built-in ones need only their key.'),
  models: optional(record(model), 'What the built-in catalogue does not know, by provider/model.'),
  mcp: optional(record(mcpServer), 'MCP servers by name: { run, env } or { url, headers }.'),
  fallback: optional(list(modelId), 'The chain for nodes that name no models.'),
  reviewers: optional(list(modelId), 'Models that review a suspect output. Default: the other models of its node.'),
  planner: optional(list(modelId), 'Models that may propose a repair at level 3.'),
  breaker: optional(
    fields({
      threshold: optional(count, 'Consecutive failures that open a breaker. Default: 5.'),
      cooldown: optional(period, 'How long it stays open before a probe. Default: 30s.'),
    }),
    'Circuit breakers.',
  ),
  retry: optional(
    fields({
      delay: optional(duration, 'The first back-off. Default: 1s.'),
      maxDelay: optional(duration, 'The longest back-off. Default: 30s.'),
      maxWait: optional(duration, 'The longest stated wait to sit out. Default: 10m.'),
    }),
    'Waits between tries.',
  ),
  lease: optional(period, 'How long a silent owner keeps its runs. Default: 10s.'),
  drain: optional(period, 'How long a process that is told to stop waits for its steps in flight. Default: 25s.'),
  retention: optional(period, 'How long finished runs are kept. Default: 30d.'),
  synchronous: optional(word(['normal', 'full']), 'full syncs every SQLite commit to disk. Default: normal.'),
  signingKeyEnv: optional(variable, 'The variable that holds the key that signs event logs.'),
  notify: optional(list(notification), 'Where escalations are announced.'),
  publicUrl: optional(webAddress, 'Where people reach the console, for links.'),
  oidc: optional(oidcFile, 'Sign-in through OpenID Connect. It needs publicUrl.'),
  limits: optional(limits, 'Past a limit comes a refusal that names it.'),
  database: optional(filledText, 'A PostgreSQL URL, which may hold {{ secrets.NAME }}. Default: SQLite.'),
  temporal: optional(temporal, 'Makes this deployment a cluster. It needs database.'),
  $schema: optional(text, 'For editors.'),
});

export type SettingsFile = z.output<typeof settingsFile>;
export type ProviderEntry = z.output<typeof provider>;
