/** In the order in which they are written into a file. */
export const SUGGESTION_KINDS = ['PATCH', 'MODEL', 'EDGE', 'SPECIALIST', 'SPLIT', 'COMPLAINT'] as const;
export type SuggestionKind = (typeof SUGGESTION_KINDS)[number];
