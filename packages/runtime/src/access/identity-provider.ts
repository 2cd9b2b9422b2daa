// The OpenID Connect code flow, with PKCE, state and nonce. What the provider issues is read once and kept nowhere.
import type { ClientAuth, Configuration } from 'openid-client';
import { httpFetch } from '../http-fetch.ts';
import { readSecret } from '../settings/secrets.ts';
import type { OidcSettings, Settings } from '../settings/settings.ts';
import { type Identity, SignInRefusal } from './people.ts';
import { digest, newSecret } from './secret.ts';

const TIMEOUT_SECONDS = 10;

type Claims = Record<string, unknown>;

export interface IdentityProvider {
  /** Where to send the browser, and a secret that only that browser may hold until it is back. */
  begin(options: { asksAgain: boolean }): Promise<{ url: string; attempt: string }>;
  /** Who the provider says has come back with this query. Throws if anything about that is wrong. */
  finish(query: string, attempt: string): Promise<Identity>;
}

/** All three follow from the browser's secret, so any server can finish what another began. */
function checksOf(attempt: string): Record<'state' | 'nonce' | 'verifier', string> {
  const derived = (use: string): string => digest(`${use} ${attempt}`);
  return { state: derived('state'), nonce: derived('nonce'), verifier: derived('verifier') };
}

/** A claim's own name may hold dots, as a URL does. */
function claimAt(claims: Claims, path: string): unknown {
  return claims[path] ?? path.split('.').reduce<unknown>((value, key) => (value as Claims | undefined)?.[key], claims);
}

function nameIn(claims: Claims, { nameClaim }: OidcSettings): string {
  const name = claimAt(claims, nameClaim);
  if (typeof name !== 'string')
    throw new SignInRefusal('name', `The provider gave no claim "${nameClaim}". Check oidc.nameClaim and oidc.scopes.`);
  if (nameClaim !== 'email') return name;
  if (String(claims.email_verified) === 'false')
    throw new SignInRefusal('name', 'The provider has not verified this e-mail address.');
  return name.toLowerCase();
}

async function discover(oidc: OidcSettings, secret: string | undefined, env: Settings['env']): Promise<Configuration> {
  const client = await import('openid-client');
  const authenticate: ClientAuth = (server, ...request) => {
    // Providers disagree on how a Basic header is encoded, so the body is used wherever it is offered.
    const inBody = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    const method = inBody ? client.ClientSecretPost : client.ClientSecretBasic;
    return (secret ? method(secret) : client.None())(server, ...request);
  };
  const issuer = new URL(oidc.issuer);
  return client.discovery(issuer, oidc.clientId, undefined, authenticate, {
    timeout: TIMEOUT_SECONDS,
    [client.customFetch]: (url, init) => httpFetch(url, init as RequestInit, env),
    execute: [
      client.enableNonRepudiationChecks,
      ...(issuer.protocol === 'http:' ? [client.allowInsecureRequests] : []),
    ],
  });
}

/** The provider is first asked when somebody signs in, so a server starts, and tokens work, while it is down. */
export function openIdentityProvider(oidc: OidcSettings, { env, publicUrl }: Settings): IdentityProvider {
  const secret = oidc.clientSecretEnv && readSecret(oidc.clientSecretEnv, env);
  const callback = `${publicUrl}/oidc/callback`;
  let discovered: Promise<Configuration> | undefined;
  const configuration = (): Promise<Configuration> =>
    (discovered ??= discover(oidc, secret, env).catch((cause) => {
      discovered = undefined;
      throw new SignInRefusal('unreachable', `The configuration of ${oidc.issuer} cannot be read.`, { cause });
    }));

  return {
    async begin({ asksAgain }) {
      const [client, config, attempt] = [await import('openid-client'), await configuration(), newSecret()];
      const { state, nonce, verifier } = checksOf(attempt);
      const offered = config.serverMetadata().scopes_supported ?? [];
      const scopes = oidc.scopes ?? ['email', 'profile', ...offered.filter((scope) => scope === 'groups')];
      const url = client.buildAuthorizationUrl(config, {
        redirect_uri: callback,
        scope: [...new Set(['openid', ...scopes])].join(' '),
        state,
        nonce,
        code_challenge: await client.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
        ...(asksAgain && { prompt: 'login' }),
      });
      return { url: url.href, attempt };
    },

    async finish(query, attempt) {
      const { state, nonce, verifier } = checksOf(attempt);
      const url = Object.assign(new URL(callback), { search: query });
      if (url.searchParams.get('state') !== state)
        throw new SignInRefusal('state', 'The state is not that of the sign-in that this browser began.');
      const [client, config] = [await import('openid-client'), await configuration()];
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await client.authorizationCodeGrant(config, url, checks).catch((cause) => {
        const reason = cause instanceof client.AuthorizationResponseError ? 'denied' : 'answer';
        throw new SignInRefusal(reason, "The provider's answer was not accepted.", { cause });
      });
      const signed = tokens.claims() as Claims & { iss: string; sub: string };
      const lacks = (claim: string): boolean => claimAt(signed, claim) === undefined;
      const more =
        [oidc.nameClaim, oidc.groupsClaim].some(lacks) && config.serverMetadata().userinfo_endpoint
          ? await client.fetchUserInfo(config, tokens.access_token, signed.sub).catch((cause) => {
              throw new SignInRefusal('answer', 'The provider did not say more of the person.', { cause });
            })
          : {};
      const claims = { ...more, ...signed };
      return {
        subject: digest(JSON.stringify([signed.iss, signed.sub])),
        name: nameIn(claims, oidc),
        groups: [claimAt(claims, oidc.groupsClaim)].flat().filter((group) => typeof group === 'string'),
      };
    },
  };
}
