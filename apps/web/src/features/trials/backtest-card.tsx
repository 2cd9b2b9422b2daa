import { GitCompareArrows } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { change } from '../../api/client.ts';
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
import { type Backtest, BacktestFragment, BacktestReport } from './backtest-report.tsx';

const EstimateQuery = graphql(`
  query BacktestEstimate($workflow: String!, $last: Int!) {
    backtestEstimate(workflow: $workflow, last: $last) { runs costUsd unpricedModels programs }
  }
`);

const RunBacktest = graphql(
  `mutation Backtest($workflow: String!, $last: Int!, $budgetUsd: Float) {
    backtest(workflow: $workflow, last: $last, budgetUsd: $budgetUsd) { ...BacktestReport }
  }`,
  [BacktestFragment],
);

const MOST_RUNS = 100;

interface BacktestDialogProps {
  workflow: string;
  onDone(backtest: Backtest): void;
  onClose(): void;
}

function BacktestDialog({ workflow, onDone, onClose }: BacktestDialogProps): ReactNode {
  const [typed, setTyped] = useState('20');
  const settled = useDebounced(typed);
  const last = Math.min(Math.max(Math.round(Number(settled)), 1), MOST_RUNS);
  const estimate = useAnswer(EstimateQuery, { workflow, last });
  const runs = estimate.data?.backtestEstimate.runs ?? 0;
  const submit = async ({ budget }: { budget?: string }): Promise<void> => {
    const budgetUsd = budget === undefined ? undefined : Number(budget);
    onDone((await change(RunBacktest, { workflow, last, budgetUsd })).backtest);
  };
  return (
    <FormDialog
      title="Backtest the current file"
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
  const [backtest, setBacktest] = useState<Backtest>();
  const dialog = (close: () => void): ReactNode => (
    <BacktestDialog workflow={workflow} onDone={setBacktest} onClose={close} />
  );
  return (
    <ForOperators>
      <Card
        title="Backtest"
        aside={
          <DialogButton icon={GitCompareArrows} dialog={dialog}>
            Run a backtest
          </DialogButton>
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
