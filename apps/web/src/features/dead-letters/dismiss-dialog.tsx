import type { ReactNode } from 'react';
import { runMutation, runQuery } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useOnce } from '../../api/live.ts';
import { plural } from '../../lib/format.ts';
import { TextField } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Loaded } from '../../ui/states.tsx';
import { toast } from '../../ui/toast.tsx';
import type { Selection } from './selection.ts';

const IdsQuery = graphql(`query DeadLetterIds($filter: DeadLetterFilter) { deadLetterIds(filter: $filter) }`);

const Dismiss = graphql(
  `mutation Dismiss($ids: [ID!]!, $reason: String!) { dismissDeadLetters(ids: $ids, reason: $reason) }`,
);

export function DismissDialog({ selection, onClose }: { selection: Selection; onClose(): void }): ReactNode {
  const { id, filter, message, category } = selection;
  const query = useOnce<string[]>('', async () => (id ? [id] : (await runQuery(IdsQuery, { filter })).deadLetterIds));
  const ids = query.data ?? [];
  return (
    <FormDialog
      title={id ? 'Dismiss this letter' : 'Dismiss a group'}
      description="A dismissed letter can no longer be replayed, and is not counted. It stays on record, with your reason, until retention removes its run."
      submitLabel={id ? 'Dismiss' : `Dismiss ${plural(ids.length, 'letter')}`}
      disabled={ids.length === 0}
      onClose={onClose}
      onSubmit={async ({ reason = '' }) =>
        toast(`Dismissed ${plural((await runMutation(Dismiss, { ids, reason })).dismissDeadLetters, 'letter')}.`)
      }
    >
      <Loaded query={query}>
        {() => (
          <div className="rounded-lg border bg-sunken px-3 py-2">
            <p className="wrap-anywhere line-clamp-4">
              <Sentence text={message} />
            </p>
          </div>
        )}
      </Loaded>
      {category === 'COMPENSATION' && (
        <Notice tone="warn">This undoes nothing. The side effect stands unless you have taken it back yourself.</Notice>
      )}
      <TextField label="Reason" name="reason" required maxLength={2000} placeholder="Why, for the record" />
    </FormDialog>
  );
}
