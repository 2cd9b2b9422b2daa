import { generateKeyPairSync, type KeyObject, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';

export const CLIENT = { id: 'reweave', secret: 'a client secret for tests' };

const newKey = () => generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey;

function reissued(idToken: string, changes: object, key: KeyObject): string {
  const [header, payload] = idToken.split('.');
  const claims = { ...JSON.parse(Buffer.from(payload, 'base64url').toString()), ...changes };
  const signed = `${header}.${Buffer.from(JSON.stringify(claims)).toString('base64url')}`;
  return `${signed}.${sign('sha256', Buffer.from(signed), key).toString('base64url')}`;
}

/** A real OpenID provider. It is at `localhost`, so that a console at 127.0.0.1 is another site to the browser. */
export async function startIdentityProvider(callback: string, accounts: Record<string, object>) {
  const http = createServer();
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const [issuer, key] = [`http://localhost:${http.address().port}`, newKey()];
  const provider = new Provider(issuer, {
    clients: [{ client_id: CLIENT.id, client_secret: CLIENT.secret, redirect_uris: [callback] }],
    jwks: { keys: [key.export({ format: 'jwk' })] },
    cookies: { keys: ['a cookie key for tests'] },
    claims: { email: ['email', 'email_verified'], profile: ['name'], groups: ['groups'] },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    // Its own pages fetch a font from the internet.
    features: { devInteractions: { enabled: false } },
    renderError: (context, out) => {
      context.body = JSON.stringify(out);
    },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
  });

  const issued: string[] = [];
  let spoil: ((idToken: string) => string) | undefined;
  provider.use(async (context, next) => {
    if (context.path.startsWith('/interaction/')) {
      const { params } = await provider.interactionDetails(context.req, context.res);
      const accountId = context.query.account;
      context.type = 'html';
      context.body = '<form><label>Account <input name="account"></label></form>';
      if (!accountId) return;
      const grant = new provider.Grant({ accountId, clientId: CLIENT.id });
      grant.addOIDCScope(params.scope);
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      return context.redirect(await provider.interactionResult(context.req, context.res, result));
    }
    await next();
    if (!context.body?.id_token) return;
    context.body.id_token = spoil?.(context.body.id_token) ?? context.body.id_token;
    issued.push(context.body.id_token, context.body.access_token);
    spoil = undefined;
  });
  http.on('request', provider.callback());

  return {
    issuer,
    issued,
    /** The next ID token has these claims, and is signed by the provider or by somebody else. */
    spoilNext(changes: object, signer: 'provider' | 'other' = 'provider') {
      spoil = (idToken) => reissued(idToken, changes, signer === 'provider' ? key : newKey());
    },
    close: () => http.close().closeAllConnections(),
  };
}
