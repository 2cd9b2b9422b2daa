import { GitCompareArrows, Lightbulb } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useAnswer } from '../../api/live.ts';
import { formatCost, plural } from '../../lib/format.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { Card, Facts } from '../../ui/card.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { TextField } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Code } from '../../ui/sentence.tsx';
import { Loaded } from '../../ui/states.tsx';
import { ForOperators } from '../shell/viewer.tsx';
import { useHasSuggestions } from '../workflows/suggestions.tsx';
import { type Backtest, BacktestFragment, BacktestReport } from './backtest-report.tsx';

const EstimateQuery = graphql(`
  query BacktestEstimate($workflow: String!, $last: Int!, $suggested: Boolean) {
    backtestEstimate(workflow: $workflow, last: $last, suggested: $suggested) { runs costUsd unpricedModels programs }
  }
`);

const RunBacktest = graphql(
  `mutation Backtest($workflow: String!, $last: Int!, $suggested: Boolean, $budgetUsd: Float) {
    backtest(workflow: $workflow, last: $last, suggested: $suggested, budgetUsd: $budgetUsd) { ...BacktestReport }
  }`,
  [BacktestFragment],
);

const MOST_RUNS = 100;

interface BacktestDialogProps {
  workflow: string;
  /** It tries the file as its suggestions would make it. */
  suggested: boolean;
  onDone(backtest: Backtest): void;
  onClose(): void;
}

function BacktestDialog({ workflow, suggested, onDone, onClose }: BacktestDialogProps): ReactNode {
  const [typed, setTyped] = useState('20');
  const settled = useDebounced(typed);
  const last = Math.min(Math.max(Math.round(Number(settled)), 1), MOST_RUNS);
  const estimate = useAnswer(EstimateQuery, { workflow, last, suggested });
  const runs = estimate.data?.backtestEstimate.runs ?? 0;
  const submit = async ({ budget }: { budget?: string }): Promise<void> => {
    const budgetUsd = budget === undefined ? undefined : Number(budget);
    onDone((await runMutation(RunBacktest, { workflow, last, suggested, budgetUsd })).backtest);
  };
  return (
    <FormDialog
      title={suggested ? 'Backtest the suggestions' : 'Backtest the current file'}
      description="Unchanged steps reuse their recorded outputs. Nothing that writes is carried out: it is compared with what was."
      submitLabel={`Try ${plural(runs, 'run')}`}
      disabled={runs === 0 || settled !== typed || estimate.outdated}
      onClose={onClose}
      onSubmit={submit}
    >
      <div className="grid gap-4 md:grid-cols-2">
        <TextField
          label="Last finished runs"
          type="number"
          required
          min={1}
          max={MOST_RUNS}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <TextField label="Budget in dollars" name="budget" type="number" min={0} step="any" placeholder="No limit" />
      </div>
      <Loaded query={estimate}>
        {({ backtestEstimate: { costUsd, unpricedModels, programs } }) => (
          <Facts
            facts={{
              'Estimated cost': formatCost(costUsd, unpricedModels.length === 0),
              'Programs and functions that it may run':
                programs.length === 0
                  ? 'None'
                  : programs.map((program) => (
                      <p key={program}>
                        <Code>{program}</Code>
                      </p>
                    )),
            }}
          />
        )}
      </Loaded>
    </FormDialog>
  );
}

export function BacktestCard({ workflow }: { workflow: string }): ReactNode {
  const [backtest, setBacktest] = useState<Backtest & { suggested: boolean }>();
  const hasSuggestions = useHasSuggestions(workflow);
  const dialog = (suggested: boolean, close: () => void): ReactNode => (
    <BacktestDialog
      workflow={workflow}
      suggested={suggested}
      onDone={(done) => setBacktest({ ...done, suggested })}
      onClose={close}
    />
  );
  return (
    <ForOperators>
      <Card
        title="Backtest"
        note={backtest?.suggested && 'Of the file with its suggestions, which have not been written'}
        aside={
          <>
            {hasSuggestions && (
              <DialogButton icon={Lightbulb} dialog={(close) => dialog(true, close)}>
                Try the suggestions
              </DialogButton>
            )}
            <DialogButton icon={GitCompareArrows} dialog={(close) => dialog(false, close)}>
              Run a backtest
            </DialogButton>
          </>
        }
      >
        {backtest ? (
          <BacktestReport backtest={backtest} />
        ) : (
          <p className="p-4 text-muted">After an edit, see what the file now does with the inputs of its last runs.</p>
        )}
      </Card>
    </ForOperators>
  );
}
