export type { McpTool } from './connection.ts';
export { McpError } from './failures.ts';
export { McpServers } from './servers.ts';
