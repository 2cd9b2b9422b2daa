import { ReweaveError } from '@reweave/engine';

const AT_ONCE = 25;

export interface Refused {
  id: string;
  code: string;
  message: string;
}

export interface BulkOutcome {
  succeeded: number;
  refusals: Refused[];
}

/** A few at a time, so that their commits share transactions. */
export async function inBulk(ids: string[], act: (id: string) => Promise<unknown>): Promise<BulkOutcome> {
  const outcomes: BulkOutcome = { succeeded: 0, refusals: [] };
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
