export { SUGGESTION_KINDS } from './kinds.ts';
export { suggestForProject } from './project.ts';
export { type Suggestion, suggestChanges } from './suggest.ts';
