import {
  type BacktestEstimate,
  type BacktestReport,
  type BacktestResult,
  backtest,
  type Difference,
  diffOf,
  estimateBacktest,
  loadAsSuggested,
  loadWorkflow,
  shown,
} from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import { interruptible } from '../interruption.ts';
import type { Invocation } from '../invocation.ts';
import { settingsOf, withExistingStore } from '../project.ts';
import { diffLines } from '../terminal/diff-lines.ts';
import { formatCost, formatCount } from '../terminal/format.ts';
import { oneLine } from '../terminal/printable.ts';
import type { Line } from '../terminal/terminal.ts';

interface BacktestOptions {
  last: number;
  budget?: number;
  estimate?: boolean;
  suggested?: boolean;
}

const RESULTS_SHOWN = 20;

const SUBJECTS: Record<Difference['kind'], string> = {
  STATUS: 'The status of',
  OUTPUT: 'The output of',
  ACTION: 'What is written by',
  SUPPLIED_OUTPUT: 'Against the answer that a person gave, the output of',
};

function estimateLines({ runs, costUsd, unpricedModels, programs }: BacktestEstimate): string[] {
  return [
    `${formatCount(runs, 'run')} to try. Estimated cost: ${formatCost(costUsd, unpricedModels.length === 0)}. Nothing that writes is carried out.`,
    programs.length > 0 ? 'It may run these programs and functions:' : 'It runs no program or function.',
    ...programs.map((program) => `  ${oneLine(program)}`),
  ];
}

function resultLines({ runId, title, outcome, failure, differences }: BacktestResult): Line[] {
  const name = title === null ? runId : `${runId} (${oneLine(title)})`;
  return [
    '',
    { text: `Run ${name} ${outcome.toLowerCase()}`, style: 'bold' },
    ...(failure === null ? [] : [`  ${oneLine(failure)}`]),
    ...differences.flatMap(({ kind, nodeId, before, after }) => [
      `  ${SUBJECTS[kind]} ${nodeId === null ? 'the run' : `\`${nodeId}\``}:`,
      ...diffLines(diffOf(before, after), '    '),
    ]),
  ];
}

function reportLines({ runs, same, changed, failed, notRun, costUsd, costKnown, results }: BacktestReport): Line[] {
  const others = results.filter(({ outcome }) => outcome !== 'SAME');
  const hidden = others.length - RESULTS_SHOWN;
  const notes = [...new Set(results.flatMap((result) => result.notes))];
  return [
    ...others.slice(0, RESULTS_SHOWN).flatMap(resultLines),
    ...(hidden > 0 ? ['', `…and ${formatCount(hidden, 'more run')}, which --json lists.`] : []),
    '',
    ...notes.slice(0, RESULTS_SHOWN),
    {
      text: `${formatCount(runs, 'run')}: ${same} the same, ${changed} changed, ${failed} failed. Cost: ${formatCost(costUsd, costKnown)}.`,
      style: failed > 0 ? 'red' : changed > 0 ? 'yellow' : 'green',
    },
    ...(notRun > 0 ? [`${formatCount(notRun, 'run')} left untried, as the budget ran out or it was stopped.`] : []),
  ];
}

export async function backtestCommand({ args, options, terminal }: Invocation<BacktestOptions>): Promise<number> {
  const settings = await settingsOf(options);
  const file = args[0] as string;
  const written = await loadWorkflow(file, settings);
  const { log, signal } = interruptible(terminal, settings);
  return withExistingStore(settings, options.tenant, async (store) => {
    const workflow = options.suggested ? await loadAsSuggested(store.database, settings, file) : written;
    const request = { workflow, last: options.last, budgetUsd: options.budget };
    const services = { store, settings, log };
    if (options.estimate) {
      const estimate = await estimateBacktest(services, request);
      terminal.result({ estimate }, estimateLines(estimate));
      return EXIT.completed;
    }
    const onEstimate = (estimate: BacktestEstimate): void => terminal.note(...estimateLines(estimate));
    const report = shown(await backtest(services, request, { signal, onEstimate }));
    if (report.estimate.runs === 0)
      terminal.note(
        `No finished run is of the workflow "${workflow.name}". A copy of a file needs the \`name\` of its original.`,
      );
    terminal.result(report, reportLines(report));
    if (signal.aborted) return signal.reason;
    return report.failed + report.notRun > 0 ? EXIT.failed : EXIT.completed;
  });
}
