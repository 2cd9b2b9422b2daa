export type { Demo } from './context.ts';
export { type Execute, openInProcess } from './in-process.ts';
export { type RunningServer, type ServerOptions, startServer } from './server.ts';
