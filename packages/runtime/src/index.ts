export * from './actions/index.ts';
export * from './breakers/index.ts';
export * from './providers/index.ts';
export * from './run/index.ts';
export * from './settings/index.ts';
export * from './store/index.ts';
export * from './tasks/index.ts';
export * from './workflows/index.ts';
