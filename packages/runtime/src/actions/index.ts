import { describeStray as describe } from './threads/stray-error.js';

export { createPerformer } from './create-performer.ts';
export { type Functions, GivenFunctions } from './given-functions.ts';
export type { Llm, LlmRequest } from './llm/from-function.ts';
export { LiveText, LiveTexts } from './llm/live-texts.ts';
export * from './performer.ts';
export type { CallContext, Context } from './step.ts';
export { CallThreads } from './threads/pool.ts';

// The bundler of the package's types reads no JavaScript.
export const describeStray: (error: unknown) => string = describe;
