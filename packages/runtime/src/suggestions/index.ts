// The libraries that edit and compare files are loaded on first use, as they would slow the start of every command.
export { SUGGESTION_KINDS } from './kind-names.ts';
export type { Suggestion } from './suggest.ts';

export const suggestForProject: typeof import('./project.ts').suggestForProject = async (...given) =>
  (await import('./project.ts')).suggestForProject(...given);

export const suggestChanges: typeof import('./suggest.ts').suggestChanges = async (...given) =>
  (await import('./suggest.ts')).suggestChanges(...given);

export const loadAsSuggested: typeof import('./project.ts').loadAsSuggested = async (...given) =>
  (await import('./project.ts')).loadAsSuggested(...given);
