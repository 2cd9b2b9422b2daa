export type { Demo } from './context.ts';
export { type RunningServer, type ServerOptions, startServer } from './server.ts';
