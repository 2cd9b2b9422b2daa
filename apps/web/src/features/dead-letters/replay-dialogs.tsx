import { type ReactNode, useState } from 'react';
import { runMutation, runQuery } from '../../api/client.ts';
import { graphql, type ResultOf, type VariablesOf } from '../../api/graphql.ts';
import { type Live, useAnswer, useOnce } from '../../api/live.ts';
import { formatDuration, plural } from '../../lib/format.ts';
import { printJson, stringifyJson, tryParseJson } from '../../lib/json.ts';
import { useUrl } from '../../lib/url.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { RateField } from '../../ui/rate-field.tsx';
import { SchemaForm } from '../../ui/schema-form/schema-form.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Preview, PreviewFragment } from './preview.tsx';
import type { LetterFilter } from './selection.ts';

const PreviewQuery = graphql(
  `query ReplayPreview($input: ReplayInput!) { replayPreview(input: $input) { plan ...Preview } }`,
  [PreviewFragment],
);

const InputQuery = graphql(`
  query LetterInput($id: ID!) { deadLetter(id: $id) { category workflow run { input } } workflows { name inputSchema } }
`);

const Replay = graphql(`mutation Replay($input: ReplayInput!) { replayDeadLetters(input: $input) { id } }`);

type ReplayInput = VariablesOf<typeof Replay>['input'];
type PreviewData = ResultOf<typeof PreviewQuery>['replayPreview'];

const REUSE = 'A replay is a new run. It reuses the finished results that still stand.';

/** Previews a replay, and starts just what was previewed. After a refusal it previews again. */
function useReplay(input: ReplayInput): { preview: Live<PreviewData>; start(perSecond?: number): Promise<void> } {
  const url = useUrl();
  const [refusals, setRefusals] = useState(0);
  const preview = useOnce<PreviewData>(
    stringifyJson([input, refusals]),
    async () => (await runQuery(PreviewQuery, { input })).replayPreview,
  );
  const start = async (perSecond?: number): Promise<void> => {
    try {
      const { replayDeadLetters } = await runMutation(Replay, {
        input: { ...input, perSecond, plan: preview.data?.plan },
      });
      url.go({ tab: 'replays', replay: replayDeadLetters.id, page: null });
    } catch (error) {
      setRefusals(refusals + 1);
      throw error;
    }
  };
  return { preview, start };
}

export function ReplayGroupDialog({ filter, onClose }: { filter?: LetterFilter; onClose(): void }): ReactNode {
  const { preview, start } = useReplay({ filter });
  const total = preview.data?.total ?? 0;
  const [rate, setRate] = useState('5');
  const perSecond = Number(rate);
  return (
    <FormDialog
      title="Replay a group"
      description={REUSE}
      submitLabel={`Replay ${plural(total, 'letter')}`}
      disabled={total === 0 || preview.outdated || !(perSecond > 0)}
      onClose={onClose}
      onSubmit={() => start(perSecond)}
    >
      <Loaded query={preview}>{(data) => <Preview preview={data} />}</Loaded>
      <RateField
        label="Replays to start each second"
        hint={`All will have started in about ${formatDuration((1000 * total) / perSecond)}. It stops itself if the same failure keeps coming back.`}
        value={rate}
        onChange={setRate}
      />
    </FormDialog>
  );
}

export function ReplayOneDialog({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const query = useAnswer(InputQuery, { id });
  const letter = query.data?.deadLetter;
  const schema = query.data?.workflows.find(({ name }) => name === letter?.workflow)?.inputSchema;
  const original = printJson(letter?.run?.input);
  const [edited, setEdited] = useState<string>();
  const settled = useDebounced(edited);
  const { value: input, problem } = settled === undefined || settled === original ? {} : tryParseJson(settled);
  const { preview, start } = useReplay({ ids: [id], input });
  const undo = letter?.category === 'COMPENSATION';
  return (
    <FormDialog
      title="Replay this letter"
      description={
        undo ? "It tries the run's stuck undos again." : `${REUSE} A step that your edit changes runs again.`
      }
      submitLabel="Replay"
      wide={Boolean(schema) && !undo}
      disabled={Boolean(problem) || settled !== edited || preview.outdated || !preview.data?.total}
      onClose={onClose}
      onSubmit={() => start()}
    >
      <Loaded query={query}>
        {() => !undo && <SchemaForm label="Input" schema={schema} text={edited ?? original} onChange={setEdited} />}
      </Loaded>
      {!problem && <Loaded query={preview}>{(data) => <Preview preview={data} />}</Loaded>}
    </FormDialog>
  );
}
