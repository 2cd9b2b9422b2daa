import { Flag, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { change } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { TextField } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { ForOperators } from '../shell/viewer.tsx';

const RetryNode = graphql(
  `mutation RetryNode($runId: ID!, $nodeId: String!) { retryNode(runId: $runId, nodeId: $nodeId) { id } }`,
);

const FlagOutput = graphql(`
  mutation FlagOutput($runId: ID!, $nodeId: String!, $reason: String!) {
    flagOutput(runId: $runId, nodeId: $nodeId, reason: $reason) { id }
  }
`);

interface NodeRef {
  runId: string;
  nodeId: string;
}

export function RetryNow({ runId, nodeId }: NodeRef): ReactNode {
  return (
    <ForOperators>
      <ActionButton icon={RotateCw} action={() => change(RetryNode, { runId, nodeId })}>
        Retry now
      </ActionButton>
    </ForOperators>
  );
}

export function FlagAsWrong({ runId, nodeId }: NodeRef): ReactNode {
  const dialog = (close: () => void): ReactNode => (
    <FormDialog
      title="Flag this output as wrong"
      description="This opens an escalation that lists everything computed from it, and the side effects that followed."
      submitLabel="Flag output"
      onClose={close}
      onSubmit={({ reason = '' }) => change(FlagOutput, { runId, nodeId, reason })}
    >
      <TextField label="What is wrong with it?" name="reason" required />
    </FormDialog>
  );
  return (
    <ForOperators>
      <DialogButton icon={Flag} dialog={dialog} className="self-start">
        Flag as wrong
      </DialogButton>
    </ForOperators>
  );
}
