import { COMMAND_LINE } from '@reweave/engine';
import {
  checkWorkflowNames,
  createToken,
  listTokens,
  openCatalog,
  ROLES,
  revokeToken,
  withStore,
} from '@reweave/runtime';
import { parseChoice } from '../choices.ts';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { isFreshProject, settingsOf, withExistingStore } from '../project.ts';
import { table } from '../terminal/format.ts';

interface CreateOptions {
  name: string;
  role: string;
  expires?: string;
  workflow?: string[];
}

export async function createTokenCommand({ options, terminal }: Invocation<CreateOptions>): Promise<number> {
  const { tenant, name, expires: expiresIn, workflow: workflows } = options;
  const request = { name, role: parseChoice(options.role, ROLES, 'role'), by: COMMAND_LINE, expiresIn, workflows };
  const settings = await settingsOf(options);
  const { token, secret } = await withStore(settings, tenant, async (store) => {
    if (workflows) await checkWorkflowNames(store, await openCatalog(settings), workflows);
    return createToken(store, tenant, request);
  });
  terminal.result({ ...token, token: secret }, [secret]);
  if (terminal.isLive) terminal.note({ text: 'Keep it now: it cannot be shown again.', style: 'dim' });
  return EXIT.completed;
}

export async function listTokensCommand({ options, terminal }: Invocation): Promise<number> {
  const settings = await settingsOf(options);
  const tokens = (await isFreshProject(settings, options.tenant))
    ? []
    : await withStore(settings, options.tenant, listTokens);
  const rows = tokens.map(({ name, role, workflows, createdAt, lastUsedAt, expiresAt, revokedAt }) => {
    const times = [createdAt, lastUsedAt ?? 'never', expiresAt ?? 'never', revokedAt ?? ''];
    return [name, role.toLowerCase(), workflows?.join(', ') ?? 'all', ...times];
  });
  const none = 'There is no token. Make one with `reweave token create --name <name> --role <role>`.';
  terminal.result(
    { tokens },
    rows.length > 0
      ? table([['Name', 'Role', 'Workflows', 'Created', 'Last used', 'Expires', 'Revoked'], ...rows])
      : [none],
  );
  return EXIT.completed;
}

export async function revokeTokenCommand({ args, options, terminal }: Invocation): Promise<number> {
  const settings = await settingsOf(options);
  const token = await withExistingStore(settings, options.tenant, (store) =>
    revokeToken(store, args[0] as string, COMMAND_LINE),
  );
  terminal.result(token, [`Revoked ${token.name}.`]);
  return EXIT.completed;
}
