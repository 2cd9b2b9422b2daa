export { schemaProblems } from '../values/json-schema.ts';
export { toJson } from '../values/json-values.ts';
export { type Redactor, redactorFor } from '../values/redactor.ts';
export { createPerformer } from './create-performer.ts';
export * from './performer.ts';
export type { CallContext, Context } from './step.ts';
