import type { BulkOutcome, Refused } from '../decisions/in-bulk.ts';
import { builder } from './builder.ts';

const REFUSALS_LISTED = 100;

const Refusal = builder.objectRef<Refused>('Refusal').implement({
  description: 'Why one item of a bulk action was refused.',
  fields: (t) => ({
    id: t.exposeID('id', { description: "The item's id." }),
    code: t.exposeString('code', { description: "As in an error's `extensions.code`." }),
    message: t.exposeString('message', { description: 'The cause.' }),
  }),
});

export const BulkResult = builder.objectRef<BulkOutcome>('BulkResult').implement({
  description: 'How a bulk action went. Each item stands alone: a refusal undoes no other.',
  fields: (t) => ({
    succeeded: t.exposeInt('succeeded', { description: 'The items for which it was carried out.' }),
    refused: t.int({ description: 'The items for which it was not.', resolve: ({ refusals }) => refusals.length }),
    refusals: t.field({
      type: [Refusal],
      description: `The first ${REFUSALS_LISTED} of those.`,
      resolve: ({ refusals }) => refusals.slice(0, REFUSALS_LISTED),
    }),
  }),
});
