import type { McpAction } from '@reweave/engine';
import type { FieldPath } from '../files/problems.ts';
import { quote, suggest } from '../files/wording.ts';
import { mcpSecrets, unsetSecret } from '../settings/secrets.ts';
import type { Reading } from './reading.ts';

/** Reads `server/tool`. Which tools a server has is known only once it runs. */
export function buildMcp(written: string, at: FieldPath, reading: Reading, takesAll = false): McpAction {
  const { settings, problems, missingKeys } = reading;
  const [, server = '', tool = ''] = /^\s*([^/\s]+)\/([^\s{}]+)\s*$/.exec(written) ?? [];
  const entry = settings.mcp.get(server);
  if (server === '' || (tool.includes('*') && !(takesAll && tool === '*'))) {
    problems.add(at, `Write one tool as server/tool${takesAll ? ', or all as server/*' : ''}, not ${quote(written)}.`);
  } else if (!entry) {
    problems.add(
      at,
      () => `There is no server ${quote(server)} under mcp in the settings.${suggest(server, settings.mcp.keys())}`,
    );
  }
  for (const name of entry ? mcpSecrets(entry).filter((secret) => !settings.env[secret]) : [])
    missingKeys.set(`The MCP server ${server} needs a secret. ${unsetSecret(name)}`, at);
  return { type: 'mcp', server, tool };
}
