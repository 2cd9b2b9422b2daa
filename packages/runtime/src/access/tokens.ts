import { COMMAND_LINE, ReweaveError, refuseInput } from '@reweave/engine';
import { parseDuration } from '../files/units.ts';
import { quote, suggest } from '../files/wording.ts';
import { audit } from '../store/audit.ts';
import type { Row, Store } from '../store/index.ts';
import { hasRuns } from '../store/scopes.ts';
import {
  ensureToken,
  findToken,
  findTokenByIdOrName,
  markRevoked,
  markUsed,
  readTokens,
  type TokenKey,
} from '../store/tokens.ts';
import { DAY_MS } from '../timers.ts';
import { orNull, timeView } from '../views/time.ts';
import type { Catalog } from '../workflows/index.ts';
import { digest, newCredential } from './secret.ts';

export const ROLES = ['VIEWER', 'OPERATOR', 'ADMIN', 'WORKER'] as const;
export type Role = (typeof ROLES)[number];

/** Who a sign-in link makes you. */
export const OWNER = 'owner';

/** The record credits these with what no token did. */
const RESERVED_NAMES = [OWNER, 'reweave', 'rule', 'planner', COMMAND_LINE];
const NAME = /^[^\p{C}]{1,100}$/u;
const LONGEST_LIFE_DAYS = 3650;
const MOST_WORKFLOWS = 200;
const LAST_USE_PRECISION_MS = 60_000;

export interface TokenView {
  id: string;
  name: string;
  kind: 'TOKEN' | 'PERSON';
  role: Role;
  /** Null if it reaches every workflow. */
  workflows: string[] | null;
  /** A person's, as of their last sign-in. */
  groups: string[];
  /** An id of the person that this is, or who made this token or the token that made it. */
  person: string | null;
  expiresAt: string | null;
  createdAt: string;
  createdBy: string;
  lastUsedAt: string | null;
  revokedAt: string | null;
}

/** Whoever holds a credential that has been checked. */
export interface Viewer extends TokenView {
  /** When the token or the session expires. It may be infinite. */
  endsAt: number;
}

export interface NewToken {
  token: TokenView;
  secret: string;
}

interface TokenOrder {
  name: string;
  role: Role;
  by: string;
  /** A duration, such as `30d`. */
  expiresIn?: string;
  workflows?: string[];
  /** Whoever asks through the API. What they make does not outlast them. */
  maker?: Pick<TokenView, 'person' | 'expiresAt'>;
}

function tokenView(token: Row.Token): TokenView {
  const { id, name, role, subject, workflows, groups, person, expiresAt } = token;
  const { createdAt, createdBy, lastUsedAt, revokedAt } = token;
  return {
    id,
    name,
    kind: subject === null ? 'TOKEN' : 'PERSON',
    role: role as Role,
    workflows: JSON.parse(workflows ?? 'null'),
    groups: JSON.parse(groups ?? '[]'),
    person,
    expiresAt: orNull(expiresAt, timeView),
    createdAt: timeView(createdAt),
    createdBy,
    lastUsedAt: orNull(lastUsedAt, timeView),
    revokedAt: orNull(revokedAt, timeView),
  };
}

function expiryOf({ expiresIn, maker }: TokenOrder): number | undefined {
  const lastsMs = expiresIn === undefined ? undefined : parseDuration(expiresIn);
  if (lastsMs !== undefined && (lastsMs <= 0 || lastsMs > LONGEST_LIFE_DAYS * DAY_MS))
    refuseInput(
      `A token lasts for more than 0 and up to ${LONGEST_LIFE_DAYS} days. Give no expiry for one that never ends.`,
    );
  const expiresAt = lastsMs && Date.now() + lastsMs;
  if (maker?.expiresAt && (expiresAt ?? Number.POSITIVE_INFINITY) > Date.parse(maker.expiresAt))
    throw new ReweaveError('FORBIDDEN', `Your token expires at ${maker.expiresAt}, and so must those that it makes.`);
  return expiresAt;
}

function workflowsOf({ workflows }: TokenOrder): string[] | undefined {
  if (workflows && (workflows.length === 0 || workflows.length > MOST_WORKFLOWS))
    refuseInput(`Name 1 to ${MOST_WORKFLOWS} workflows, or leave the list out for a token that reaches all.`);
  return workflows && [...new Set(workflows)].sort();
}

/** A mistyped name would give a token that reaches nothing, or one day reaches a workflow that was not meant. */
export async function checkWorkflowNames(store: Store, catalog: Catalog, names: string[]): Promise<void> {
  const known = catalog.list().map(({ name }) => name);
  for (const name of names) {
    if (!known.includes(name) && !(await hasRuns(store, name)))
      refuseInput(`There is no workflow ${quote(name)}.${suggest(name, known)}`);
  }
}

/** Why this cannot go on the record as somebody's name. */
export function nameFault(name: string): string | undefined {
  if (!NAME.test(name)) return "A token's name is 1 to 100 characters on one line, such as ana or ci.";
  const isReserved = RESERVED_NAMES.includes(name.toLowerCase());
  return isReserved ? `Reweave uses the name "${name}" itself. Choose another.` : undefined;
}

export async function createToken(store: Store, tenant: string, order: TokenOrder): Promise<NewToken> {
  const { role, by, maker } = order;
  const name = order.name.trim().normalize();
  const fault = nameFault(name);
  if (fault) refuseInput(fault);
  const [secret, workflows] = [newCredential(tenant), workflowsOf(order)];
  const limits = { expiresAt: expiryOf(order), workflows: workflows && JSON.stringify(workflows) };
  const row = await ensureToken(store, { name, role, createdBy: by, person: maker?.person, ...limits }, digest(secret));
  if (row.hash !== digest(secret)) {
    throw new ReweaveError('CONFLICT', `A token is already named "${name}". Revoke it, or choose another name.`);
  }
  const token = tokenView(row);
  const details = { name, role, workflows, expiresAt: token.expiresAt ?? undefined };
  await audit(store, { by, action: 'createToken', subject: token.id, details });
  return { token, secret };
}

/** Newest first, revoked ones too. */
export async function listTokens(store: Store): Promise<TokenView[]> {
  return (await readTokens(store)).map(tokenView);
}

/** Its sessions and subscriptions end with it, in every process. Revoking it again changes nothing. */
export async function revokeToken(store: Store, idOrName: string, by: string): Promise<TokenView> {
  const token = await findTokenByIdOrName(store, idOrName);
  if (!token) throw new ReweaveError('NOT_FOUND', `No token has the id or name "${idOrName}". List the tokens to see.`);
  if (token.revokedAt !== null) return tokenView(token);
  const revoked = await markRevoked(store, token.id);
  store.changes.publish({ topic: 'token', id: token.id });
  await audit(store, { by, action: 'revokeToken', subject: token.id, details: { name: token.name } });
  return tokenView(revoked);
}

export async function useToken(store: Store, key: TokenKey): Promise<Viewer | undefined> {
  const token = await findToken(store, key);
  if (!token || token.revokedAt !== null || (token.expiresAt !== null && token.expiresAt <= Date.now()))
    return undefined;
  if ((token.lastUsedAt ?? 0) < Date.now() - LAST_USE_PRECISION_MS) {
    // A store that is full or busy must not keep readers out.
    await markUsed(store, token.id).catch(() => undefined);
  }
  return { ...tokenView(token), endsAt: token.expiresAt ?? Number.POSITIVE_INFINITY };
}

export function authenticate(store: Store, secret: string): Promise<Viewer | undefined> {
  return useToken(store, { hash: digest(secret) });
}
