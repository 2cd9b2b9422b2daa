import { ReweaveError } from '@reweave/engine';
import { builder } from './builder.ts';

const AT_ONCE = 25;
const REFUSALS_LISTED = 100;

interface Refused {
  id: string;
  code: string;
  message: string;
}

export interface Outcomes {
  succeeded: number;
  refusals: Refused[];
}

const Refusal = builder.objectRef<Refused>('Refusal').implement({
  description: 'Why one item of a bulk action was refused.',
  fields: (t) => ({
    id: t.exposeID('id', { description: "The item's id." }),
    code: t.exposeString('code', { description: "As in an error's `extensions.code`." }),
    message: t.exposeString('message', { description: 'The cause.' }),
  }),
});

export const BulkResult = builder.objectRef<Outcomes>('BulkResult').implement({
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

/** A few at a time, so that their commits share transactions. */
export async function inBulk(ids: string[], act: (id: string) => Promise<unknown>): Promise<Outcomes> {
  const outcomes: Outcomes = { succeeded: 0, refusals: [] };
  const queue = ids.values();
  const work = async (): Promise<void> => {
    for (const id of queue) {
      try {
        await act(id);
        outcomes.succeeded += 1;
      } catch (error) {
        if (!(error instanceof ReweaveError)) throw error;
        outcomes.refusals.push({ id, code: error.code, message: error.message });
      }
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return outcomes;
}
