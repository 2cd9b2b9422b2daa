export * from './escalation.ts';
export * from './failure.ts';
export * from './graph.ts';
export * from './mutation.ts';
export * from './node.ts';
export * from './run.ts';
export * from './time.ts';
