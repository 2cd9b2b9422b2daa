export { type ExaminedServer, examineServers } from './examine.ts';
export { McpError } from './failures.ts';
export { McpServers } from './servers.ts';
