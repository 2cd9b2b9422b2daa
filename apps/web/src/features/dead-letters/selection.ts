import type { Enum, graphql } from '../../api/graphql.ts';

export type LetterFilter = NonNullable<ReturnType<typeof graphql.scalar<'DeadLetterFilter'>>>;

/** What a button was pressed for. The page holds it, so that its dialog outlives the row. */
export interface Selection {
  action: 'replay' | 'dismiss';
  /** One letter. Without it, all that meet the filter. */
  id?: string;
  filter?: LetterFilter;
  message: string;
  category: Enum<'DeadLetterCategory'>;
}
