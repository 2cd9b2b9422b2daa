import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatNumber, plural, shortId } from '../../lib/format.ts';
import { State } from '../../ui/badge.tsx';
import { TextField } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Loaded } from '../../ui/states.tsx';
import { toast } from '../../ui/toast.tsx';
import { RunLookFragment, runLook } from './run-look.ts';

const ShownQuery = graphql(
  `query RunsToCancel($ids: [ID!]) { runs(filter: { ids: $ids }) { nodes { id workflow title ...RunLook } } }`,
  [RunLookFragment],
);

const CancelRuns = graphql(`
  mutation CancelRuns($ids: [ID!], $reason: String) {
    cancelRuns(ids: $ids, reason: $reason) { succeeded refused refusals { message } }
  }
`);

const MOST_LISTED = 8;

interface CancelDialogProps {
  /** Fixed while the dialog is open: runs that start meanwhile are left alone. */
  ids: string[];
  onCancelled(): void;
  onClose(): void;
}

export function CancelDialog({ ids, onCancelled, onClose }: CancelDialogProps): ReactNode {
  const query = useLive(ShownQuery, { ids: ids.slice(0, MOST_LISTED) }, ['runChanged']);
  const cancel = async (reason?: string): Promise<void> => {
    const { succeeded, refused, refusals } = (await runMutation(CancelRuns, { ids, reason })).cancelRuns;
    const done = `Cancelled ${plural(succeeded, 'run')}.`;
    if (refused === 0) toast(done);
    else toast(`${done} ${formatNumber(refused)} could not be. ${refusals[0]?.message}`, 'bad');
    onCancelled();
  };
  const title = `Cancel ${plural(ids.length, 'run')}`;
  return (
    <FormDialog
      title={title}
      description="These runs stop, and no others. Their side effects are undone where they can be."
      submitLabel={title}
      danger
      onClose={onClose}
      onSubmit={({ reason }) => cancel(reason)}
    >
      <Loaded query={query}>
        {({ runs }) => (
          <ul aria-label="Runs to cancel" className="divide-y rounded-lg border">
            {runs.nodes.map((run) => (
              <li key={run.id} className="flex items-center gap-3 px-3 py-2">
                <State {...runLook(run)} />
                <span className="grow truncate">{run.title ?? run.workflow}</span>
                <span className="font-mono text-muted text-xs">{shortId(run.id)}</span>
              </li>
            ))}
            {ids.length > MOST_LISTED && (
              <li className="px-3 py-2 text-muted">And {formatNumber(ids.length - MOST_LISTED)} more.</li>
            )}
          </ul>
        )}
      </Loaded>
      <TextField label="Reason (optional)" name="reason" />
    </FormDialog>
  );
}
