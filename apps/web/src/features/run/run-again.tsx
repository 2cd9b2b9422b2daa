import { StepForward } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useAnswer } from '../../api/live.ts';
import { listNames } from '../../lib/format.ts';
import { runHref } from '../../lib/url.ts';
import { Facts } from '../../ui/card.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Loaded } from '../../ui/states.tsx';
import { ForOperators } from '../shell/viewer.tsx';

const PreviewQuery = graphql(`
  query RerunPreview($runId: ID!, $from: String!) {
    rerunPreview(runId: $runId, from: $from) { reusedNodeIds rerunNodeIds awaitingNodeIds definitionChanged warnings }
  }
`);

const Rerun = graphql(`mutation Rerun($runId: ID!, $from: String!) { rerun(runId: $runId, from: $from) { id } }`);

const WARNINGS_SHOWN = 5;

type Origin = { runId: string; from: string };

function RerunDialog({ origin, onClose }: { origin: Origin; onClose(): void }): ReactNode {
  const router = useRouter();
  const preview = useAnswer(PreviewQuery, origin);
  const names = (ids: string[]): ReactNode => ids.length > 0 && <Sentence text={listNames(ids)} />;
  return (
    <FormDialog
      title={<Sentence text={`Run again from \`${origin.from}\``} />}
      description="This starts a new run on the current file, with the same input. This run is not undone."
      submitLabel="Run again"
      disabled={!preview.data}
      onClose={onClose}
      onSubmit={async () => router.push(runHref((await runMutation(Rerun, origin)).rerun.id))}
    >
      <Loaded query={preview}>
        {({ rerunPreview: { reusedNodeIds, rerunNodeIds, awaitingNodeIds, definitionChanged, warnings } }) => (
          <>
            <Facts
              facts={{
                Reused: names(reusedNodeIds),
                'Runs again': names(rerunNodeIds),
                'The file': definitionChanged ? 'Edited since this run' : 'Unchanged',
              }}
            />
            {warnings.length > 0 && (
              <Notice tone="warn">
                {warnings.slice(0, WARNINGS_SHOWN).map((warning) => (
                  <p key={warning}>
                    <Sentence text={warning} />
                  </p>
                ))}
                {warnings.length > WARNINGS_SHOWN && <p>The same holds for {warnings.length - WARNINGS_SHOWN} more.</p>}
              </Notice>
            )}
            {awaitingNodeIds.length > 0 && (
              <Notice tone="warn">
                <Sentence
                  text={`What ${listNames(awaitingNodeIds)} did still stands. A person is asked before it is done again.`}
                />
              </Notice>
            )}
          </>
        )}
      </Loaded>
    </FormDialog>
  );
}

export function RunAgain(origin: Origin): ReactNode {
  return (
    <ForOperators>
      <DialogButton
        icon={StepForward}
        className="self-start"
        dialog={(close) => <RerunDialog origin={origin} onClose={close} />}
      >
        Run again from here
      </DialogButton>
    </ForOperators>
  );
}
