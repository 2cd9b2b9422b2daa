import type { OidcSettings } from '../settings/settings.ts';
import type { Store } from '../store/index.ts';
import { liveRowsOfPerson, setRoleAndGroups } from '../store/people.ts';
import { ensureToken } from '../store/tokens.ts';
import { digest, newSecret } from './secret.ts';
import { openSession } from './sessions.ts';
import { nameFault, revokeToken } from './tokens.ts';

const HIGHEST_FIRST = ['ADMIN', 'OPERATOR', 'VIEWER'] as const;

/** A person, as their provider vouches for them. */
export interface Identity {
  /** It stays when their name changes, and is never another's. */
  subject: string;
  name: string;
  groups: string[];
}

/** The sign-in page explains the `reason`. The message is for the server's log. */
export class SignInRefusal extends Error {
  constructor(
    readonly reason: 'unreachable' | 'state' | 'denied' | 'answer' | 'name' | 'taken' | 'group',
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Returns the value for a cookie. The person's other sessions take the role that their groups now give, or end. */
export async function signPersonIn(store: Store, oidc: OidcSettings, identity: Identity): Promise<string> {
  const { subject, groups } = identity;
  const name = identity.name.trim().normalize();
  const role = HIGHEST_FIRST.find((one) => oidc.roles[one].some((group) => groups.includes(group)));
  for (const former of await liveRowsOfPerson(store, subject)) {
    if (!role || former.name !== name) await revokeToken(store, former.id, 'reweave');
  }
  const fault = nameFault(name);
  if (fault) throw new SignInRefusal('name', `The claim "${oidc.nameClaim}" cannot be their name. ${fault}`);
  if (!role) {
    const given = groups.length > 0 ? `lists ${groups.join(', ')}` : 'is missing or empty';
    throw new SignInRefusal('group', `${name} is in no group of oidc.roles. The claim "${oidc.groupsClaim}" ${given}.`);
  }
  const row = await ensureToken(
    store,
    { name, role, subject, person: subject, createdBy: oidc.label },
    digest(newSecret()),
  );
  if (row.subject !== subject)
    throw new SignInRefusal('taken', `A token or another person is named ${name}. Revoke that to free the name.`);
  await setRoleAndGroups(store, row.id, role, groups);
  store.changes.publish({ topic: 'token', id: row.id });
  return openSession(store, oidc.tenant, row, oidc.sessionMs);
}
