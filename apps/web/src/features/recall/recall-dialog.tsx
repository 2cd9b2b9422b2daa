import { type ReactNode, useState } from 'react';
import { runMutation, runQuery } from '../../api/client.ts';
import { graphql, type ResultOf, type VariablesOf } from '../../api/graphql.ts';
import { useOnce } from '../../api/live.ts';
import { plural } from '../../lib/format.ts';
import { zone } from '../../lib/preferences.ts';
import { useStore } from '../../lib/store.ts';
import { fromInputTime, TIME_INPUT } from '../../lib/time-input.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { SelectField, TextField } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Segmented } from '../../ui/segmented.tsx';
import { Loaded } from '../../ui/states.tsx';
import { RecallPreview, RecallPreviewFragment } from './recall-preview.tsx';

const PreviewQuery = graphql(
  `query RecallPreview($input: RecallInput!) { recallPreview(input: $input) { ...RecallPreview } }`,
  [RecallPreviewFragment],
);

const StartRecall = graphql(`
  mutation StartRecall($input: RecallInput!, $plan: String!, $reason: String!) {
    startRecall(input: $input, plan: $plan, reason: $reason) { id }
  }
`);

type RecallInput = VariablesOf<typeof StartRecall>['input'];
type Previewed = { input: RecallInput; preview: ResultOf<typeof RecallPreviewFragment> };

type Bound = { value: string; onChange(event: { target: { value: string } }): void };

const CHOICES = { span: 'A span of time', runs: 'A list of runs' };

interface RecallDialogProps {
  workflow: string;
  nodeIds: string[];
  onClose(): void;
}

export function RecallDialog({ workflow, nodeIds, onClose }: RecallDialogProps): ReactNode {
  const inZone = useStore(zone);
  const [by, setBy] = useState<keyof typeof CHOICES>('span');
  const [typed, setTyped] = useState({ nodeId: nodeIds[0] ?? '', from: '', to: '', runs: '' });
  const [refusals, setRefusals] = useState(0);
  const settled = useDebounced(typed);
  const load = async (): Promise<Previewed | undefined> => {
    const runIds = settled.runs.split(/[\s,]+/).filter(Boolean);
    if (by === 'span' ? !settled.from && !settled.to : runIds.length === 0) return undefined;
    const which =
      by === 'span' ? { from: fromInputTime(settled.from, inZone), to: fromInputTime(settled.to, inZone) } : { runIds };
    const input = { workflow, nodeId: settled.nodeId, ...which };
    return { input, preview: (await runQuery(PreviewQuery, { input })).recallPreview };
  };
  // What is confirmed must be what was read, so a preview is renewed only after a refusal.
  const query = useOnce<Previewed | undefined>(JSON.stringify([by, settled, refusals]), load);
  const submit = async ({ reason = '' }: { reason?: string }): Promise<void> => {
    if (!query.data) return;
    await runMutation(StartRecall, { input: query.data.input, plan: query.data.preview.plan, reason }).catch(
      (error) => {
        setRefusals(refusals + 1);
        throw error;
      },
    );
  };
  const bound = (name: keyof typeof typed): Bound => ({
    value: typed[name],
    onChange: ({ target }) => setTyped({ ...typed, [name]: target.value }),
  });
  const count = query.data?.preview.outputCount ?? 0;
  return (
    <FormDialog
      wide
      title="Recall a node's outputs"
      description="This flags them as one incident. Nothing is undone or redone until someone decides that."
      submitLabel={`Flag ${plural(count, 'output')}`}
      disabled={count === 0 || settled !== typed || query.outdated}
      onClose={onClose}
      onSubmit={submit}
    >
      <div className="grid items-end gap-4 md:grid-cols-2">
        <SelectField label="Node" {...bound('nodeId')}>
          {nodeIds.map((id) => (
            <option key={id}>{id}</option>
          ))}
        </SelectField>
        <Segmented label="Which outputs" value={by} options={CHOICES} onChange={setBy} />
      </div>
      {by === 'span' ? (
        <div className="grid gap-4 md:grid-cols-2">
          <TextField
            {...TIME_INPUT}
            {...bound('from')}
            label="Wrong since"
            hint={inZone === 'utc' ? 'In UTC.' : 'In your local time.'}
          />
          <TextField {...TIME_INPUT} {...bound('to')} label="Until" hint="If it is left empty, up to now." />
        </div>
      ) : (
        <TextField {...bound('runs')} label="Run ids" hint="With spaces or commas between them." />
      )}
      {(query.data || query.error || query.outdated) && (
        <Loaded query={query}>{(data) => data && <RecallPreview preview={data.preview} />}</Loaded>
      )}
      <TextField label="What is wrong with them?" name="reason" required />
    </FormDialog>
  );
}
