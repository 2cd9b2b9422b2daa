import { type ReactNode, useState } from 'react';
import { change } from '../../api/client.ts';
import { graphql, type VariablesOf } from '../../api/graphql.ts';
import { useAnswer } from '../../api/live.ts';
import { formatDuration, plural } from '../../lib/format.ts';
import { parseJson, printJson } from '../../lib/json.ts';
import { useUrl } from '../../lib/url.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { CodeField } from '../../ui/code-field.tsx';
import { TextField } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Preview, PreviewFragment } from './preview.tsx';

const PreviewQuery = graphql(
  `query ReplayPreview($input: ReplayInput!) { replayPreview(input: $input) { ...Preview } }`,
  [PreviewFragment],
);

const InputQuery = graphql(`query LetterInput($id: ID!) { deadLetter(id: $id) { run { input } } }`);

const Replay = graphql(`mutation Replay($input: ReplayInput!) { replayDeadLetters(input: $input) { id } }`);

type ReplayInput = VariablesOf<typeof Replay>['input'];
export type LetterFilter = NonNullable<ReplayInput['filter']>;

const REUSE = 'A replay is a new run. It reuses the finished results that still stand.';

/** Starts a replay, and goes to where its progress shows. */
function useReplay(): (input: ReplayInput) => Promise<void> {
  const url = useUrl();
  return async (input) => {
    const { replayDeadLetters } = await change(Replay, { input });
    url.go({ tab: 'replays', replay: replayDeadLetters.id, page: null });
  };
}

export function ReplayGroupDialog({ filter, onClose }: { filter: LetterFilter; onClose(): void }): ReactNode {
  const replay = useReplay();
  const query = useAnswer(PreviewQuery, { input: { filter } });
  const total = query.data?.replayPreview.total ?? 0;
  const [rate, setRate] = useState('5');
  const perSecond = Number(rate);
  return (
    <FormDialog
      title="Replay a group"
      description={REUSE}
      submitLabel={`Replay ${plural(total, 'letter')}`}
      disabled={total === 0 || !(perSecond > 0)}
      onClose={onClose}
      onSubmit={() => replay({ filter, perSecond })}
    >
      <Loaded query={query}>{({ replayPreview }) => <Preview preview={replayPreview} />}</Loaded>
      <TextField
        label="Replays to start each second"
        hint={
          perSecond > 0 &&
          `All will have started in about ${formatDuration((1000 * total) / perSecond)}. It stops itself if the same failure keeps coming back.`
        }
        type="number"
        step="any"
        min={0}
        value={rate}
        onChange={({ target }) => setRate(target.value)}
      />
    </FormDialog>
  );
}

export function ReplayOneDialog({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const replay = useReplay();
  const query = useAnswer(InputQuery, { id });
  const [edited, setEdited] = useState<string>();
  const { value: input, problem } = edited === undefined ? {} : parseJson(edited);
  const settled = parseJson(useDebounced(edited ?? '')).value;
  const preview = useAnswer(PreviewQuery, { input: { ids: [id], input: settled } }).data?.replayPreview;
  return (
    <FormDialog
      title="Replay this letter"
      description={`${REUSE} Whatever read an input that you edit runs again.`}
      submitLabel="Replay"
      disabled={Boolean(problem)}
      onClose={onClose}
      onSubmit={() => replay({ ids: [id], input })}
    >
      <Loaded query={query}>
        {({ deadLetter }) => (
          <CodeField
            label="Input"
            value={edited ?? printJson(deadLetter?.run?.input)}
            onChange={setEdited}
            problems={problem ? [problem] : []}
          />
        )}
      </Loaded>
      {preview && <Preview preview={preview} />}
    </FormDialog>
  );
}
