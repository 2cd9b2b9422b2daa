import { Flag, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { TextField } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { ForOperators } from '../shell/viewer.tsx';
import { WhatGoesAgain } from './what-goes-again.tsx';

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
      <ActionButton icon={RotateCw} action={() => runMutation(RetryNode, { runId, nodeId })}>
        Retry now
      </ActionButton>
    </ForOperators>
  );
}

export function FlagAsWrong({ runId, nodeId, redoable }: NodeRef & { redoable: boolean }): ReactNode {
  const dialog = (close: () => void): ReactNode => (
    <FormDialog
      title="Flag this output as wrong"
      description={
        redoable
          ? 'This opens an escalation, where a person decides whether to redo it and all that was computed from it. Nothing runs until then.'
          : 'This puts it on record. The run was aborted, so nothing in it can be redone.'
      }
      submitLabel="Flag output"
      onClose={close}
      onSubmit={({ reason = '' }) => runMutation(FlagOutput, { runId, nodeId, reason })}
    >
      <TextField label="What is wrong with it?" name="reason" required />
      {redoable && (
        <WhatGoesAgain runId={runId} nodeId={nodeId}>
          <p className="font-medium">If it is then redone</p>
        </WhatGoesAgain>
      )}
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
