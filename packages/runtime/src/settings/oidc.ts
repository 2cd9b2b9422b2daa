import type { z } from 'zod';
import { field, filledText, period, refuse, textOf } from '../files/fields.ts';
import type { Problems } from '../files/problems.ts';
import { fields, list, optional } from '../files/structure.ts';
import { quote } from '../files/wording.ts';
import { isTenantName } from '../store/tenants.ts';
import { DAY_MS, HOUR_MS } from '../timers.ts';
import type { OidcSettings } from './settings.ts';
import { variable } from './variable.ts';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const LONGEST_SESSION_DAYS = 30;

// It is kept as written: a provider's name may end in a slash, and is compared exactly.
const issuer = field({ type: 'string' }, (value) => {
  const address = textOf(value).trim();
  const url = URL.parse(address);
  if (url?.protocol !== 'https:' && !(url?.protocol === 'http:' && LOOPBACK.test(url.hostname)))
    return refuse('Expected a URL that starts with https://. Only a provider on this machine may use http://.');
  if (url.username || url.password || url.search || url.hash || url.pathname.includes('/.well-known/'))
    refuse("Write the provider's issuer alone, with no /.well-known/ path, query or password.");
  return address;
});

const writtenSecret = field({ not: {} }, () =>
  refuse('A secret is never written in a file. Put it in the environment or in .env, and name it in clientSecretEnv.'),
);

const roles = fields({
  admin: optional(list(filledText), 'The groups whose members are admins.'),
  operator: optional(list(filledText), 'The groups whose members are operators.'),
  viewer: optional(list(filledText), 'The groups whose members are viewers.'),
}).refine(
  (groups) => Object.values(groups).some((names) => names?.length),
  'Nobody could sign in. Name a group under admin, operator or viewer.',
);

export const oidcFile = fields({
  issuer: issuer.describe("The provider's issuer URL."),
  clientId: filledText.describe('The id that the provider gave Reweave.'),
  clientSecretEnv: optional(variable, "The variable that holds the client's secret. A public client has none."),
  clientSecret: optional(writtenSecret, 'Refused: use clientSecretEnv.'),
  roles: roles.describe('The groups that give each role. The highest wins, and anyone in none is refused.'),
  label: optional(filledText, "The provider's name on the sign-in page. Default: its host."),
  scopes: optional(list(filledText), 'Beside openid. Default: email, profile, and groups if the provider has it.'),
  nameClaim: optional(filledText, 'The claim that names a person on the record. Default: email.'),
  groupsClaim: optional(filledText, 'The claim that lists their groups, or a path to it with dots. Default: groups.'),
  session: optional(period, 'How long a sign-in lasts. Default: 12h.'),
  tenant: optional(filledText, 'The tenant that people sign in to. Default: default.'),
});

export function oidcSettings(
  written: z.output<typeof oidcFile>,
  publicUrl: string | undefined,
  problems: Problems,
): OidcSettings {
  const { issuer, clientId, clientSecretEnv, scopes, nameClaim = 'email', groupsClaim = 'groups' } = written;
  const { label = new URL(issuer).host, tenant = 'default', session: sessionMs = 12 * HOUR_MS } = written;
  const { admin = [], operator = [], viewer = [] } = written.roles;
  if (!publicUrl)
    problems.add(['oidc'], 'The provider sends people back to <publicUrl>/oidc/callback. Set publicUrl as well.');
  if (!isTenantName(tenant)) problems.add(['oidc', 'tenant'], `${quote(tenant)} cannot be the name of a tenant.`);
  if (sessionMs > LONGEST_SESSION_DAYS * DAY_MS)
    problems.add(['oidc', 'session'], `Groups are read only at sign-in, so keep this within ${LONGEST_SESSION_DAYS}d.`);
  const roles = { ADMIN: admin, OPERATOR: operator, VIEWER: viewer };
  return { issuer, clientId, clientSecretEnv, roles, label, scopes, nameClaim, groupsClaim, sessionMs, tenant };
}
