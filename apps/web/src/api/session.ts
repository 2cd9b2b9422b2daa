import { createStore } from '../lib/store.ts';

export const UNREACHABLE = 'The server cannot be reached. Check that `reweave serve` is running.';

export const session = createStore<'unknown' | 'in' | 'out' | 'unreachable'>('unknown');

/** The identity provider, if the server has one, and where a sign-in through it starts. */
export const identityProvider = createStore<{ label: string; url: string } | undefined>(undefined);

async function askSession(init?: RequestInit): Promise<Response> {
  return fetch('/session', { headers: { 'content-type': 'application/json' }, ...init }).catch(() => {
    throw new Error(UNREACHABLE);
  });
}

const RECHECK_MS = 3000;
let nextCheck: ReturnType<typeof setTimeout> | undefined;

/** Asks again until the server answers. */
export async function checkSession(): Promise<void> {
  try {
    const { signedIn, provider } = await (await askSession()).json();
    identityProvider.set(provider);
    session.set(signedIn ? 'in' : 'out');
  } catch {
    session.set('unreachable');
    clearTimeout(nextCheck);
    nextCheck = setTimeout(checkSession, RECHECK_MS);
  }
}

export async function signIn(token: string): Promise<void> {
  const response = await askSession({ method: 'POST', body: JSON.stringify({ token }) });
  if (!response.ok) throw new Error((await response.json()).errors[0].message);
  session.set('in');
}

export async function signOut(): Promise<void> {
  await askSession({ method: 'DELETE' });
  session.set('out');
}
