import { Ban, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { TextField } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { SideEffects } from './side-effects.tsx';
import type { Run } from './use-run.ts';

const CancelRun = graphql(
  `mutation CancelRun($id: ID!, $reason: String) { cancelRun(id: $id, reason: $reason) { id } }`,
);
const CompensateRun = graphql(
  `mutation CompensateRun($id: ID!, $reason: String) { compensateRun(id: $id, reason: $reason) { id } }`,
);

const CANCEL = {
  title: 'Cancel run',
  icon: Ban,
  description: 'Work in flight stops, and side effects are undone in reverse order where they can be.',
  act: (id: string, reason?: string): Promise<unknown> => runMutation(CancelRun, { id, reason }),
};

const COMPENSATE = {
  title: 'Undo side effects',
  icon: Undo2,
  description: 'The undos of this finished run are run in reverse order. Those that were stuck are tried again.',
  act: (id: string, reason?: string): Promise<unknown> => runMutation(CompensateRun, { id, reason }),
};

export function RunActions({ run }: { run: Run }): ReactNode {
  if (run.status === 'COMPENSATING') return null;
  const { title, icon, description, act } = run.finishedAt ? COMPENSATE : CANCEL;
  const dialog = (close: () => void): ReactNode => (
    <FormDialog
      title={title}
      description={description}
      submitLabel={title}
      danger
      onClose={close}
      onSubmit={({ reason }) => act(run.id, reason)}
    >
      <SideEffects runId={run.id} />
      <TextField label="Reason (optional)" name="reason" />
    </FormDialog>
  );
  // The key closes an open dialog if the run ends meanwhile, so that "cancel" never turns into "undo" under a click.
  return (
    <DialogButton key={title} variant={run.finishedAt ? 'quiet' : 'secondary'} icon={icon} dialog={dialog}>
      <span className={run.finishedAt ? 'max-md:sr-only' : ''}>{title}</span>
    </DialogButton>
  );
}
