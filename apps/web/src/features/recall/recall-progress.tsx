import { CirclePause, RotateCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { formatDuration, formatNumber, plural } from '../../lib/format.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { Disclosure } from '../../ui/disclosure.tsx';
import { TextField } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Meter } from '../../ui/meter.tsx';
import { Notice } from '../../ui/notice.tsx';
import { RateField } from '../../ui/rate-field.tsx';
import { Code, Sentence } from '../../ui/sentence.tsx';
import { Ago } from '../../ui/time.tsx';
import { RunLink } from '../runs/run-link.tsx';
import { ForOperators } from '../shell/viewer.tsx';

export const RecallFragment = graphql(`
  fragment Recall on Recall {
    id nodeId reason status outputs open runs completed startedBy startedAt decidedBy perSecond refusals { runId message }
  }
`);

const Redo = graphql(`
  mutation RedoRecall($id: ID!, $perSecond: Float, $note: String) { redoRecall(id: $id, perSecond: $perSecond, note: $note) { id } }
`);
const Stop = graphql(`mutation StopRecall($id: ID!) { stopRecall(id: $id) { id } }`);

type Recall = ResultOf<typeof RecallFragment>;

function RedoDialog({
  recall: { id, open, runs, completed },
  onClose,
}: {
  recall: Recall;
  onClose(): void;
}): ReactNode {
  const [rate, setRate] = useState('5');
  const perSecond = Number(rate);
  return (
    <FormDialog
      title={`Undo and redo ${plural(open, 'output')}`}
      description="In each run, the node and all that was built on it are undone, and then run as the current file defines them."
      submitLabel="Undo and redo"
      disabled={!(perSecond > 0)}
      onClose={onClose}
      onSubmit={({ note }) => runMutation(Redo, { id, perSecond, note })}
    >
      <Notice tone="warn">A side effect that cannot be undone may take effect a second time.</Notice>
      <RateField
        label="Runs to begin each second"
        hint={`All will have begun in about ${formatDuration((1000 * (runs - completed)) / perSecond)}.`}
        value={rate}
        onChange={setRate}
      />
      <TextField label="Note" name="note" />
    </FormDialog>
  );
}

function progressText({ status, open, runs, completed, decidedBy, perSecond }: Recall): string {
  if (status === 'FLAGGING') return 'Its outputs are being flagged.';
  const done = `${formatNumber(completed)} of ${plural(runs, 'run')} put right.`;
  if (status === 'REDOING') return `${done} ${decidedBy} is having them redone, ${perSecond} a second.`;
  return open > 0 ? `${done} Still flagged: ${plural(open, 'output')}.` : done;
}

/** Where a recall stands, with its one decision. */
export function RecallProgress({ recall }: { recall: Recall }): ReactNode {
  const { id, nodeId, reason, status, outputs, open, runs, completed, startedBy, startedAt, refusals } = recall;
  return (
    <div className="flex flex-col gap-2 p-4">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <div className="wrap-anywhere min-w-0 grow basis-64">
          <p className="font-medium">
            {plural(outputs, 'output')} of <Code>{nodeId}</Code>: {reason}
          </p>
          <p className="text-muted">
            Recalled by {startedBy} <Ago at={startedAt} />. {progressText(recall)}
          </p>
        </div>
        <ForOperators>
          {status === 'REDOING' && (
            <ActionButton icon={CirclePause} action={() => runMutation(Stop, { id })}>
              Stop
            </ActionButton>
          )}
          {open > 0 && (status === 'FLAGGED' || status === 'REDONE') && (
            <DialogButton
              variant="primary"
              icon={RotateCw}
              dialog={(close) => <RedoDialog recall={recall} onClose={close} />}
            >
              Undo and redo all
            </DialogButton>
          )}
        </ForOperators>
      </div>
      <Meter total={runs} parts={[{ tone: 'good', value: completed }]} />
      {refusals.length > 0 && (
        <Disclosure label={`${plural(refusals.length, 'run')} refused`}>
          {refusals.map(({ runId, message }) => (
            <p key={runId} className="wrap-anywhere">
              <RunLink runId={runId} /> <Sentence text={message} />
            </p>
          ))}
        </Disclosure>
      )}
    </div>
  );
}
