import { markdownTable } from '../healing/table.ts';
import { BASELINES } from './baselines.ts';
import { type Interval, ratioInterval, ratioOf, shareInterval } from './intervals.ts';
import { KINDS } from './kinds.ts';
import { type Outcome, REWEAVE, type Result, SYSTEMS } from './play.ts';

export interface Comparison {
  baseline: string;
  /** Reweave's failed tasks over the baseline's. */
  ratio: number;
  interval: Interval;
  onlyReweaveFailed: number;
  onlyBaselineFailed: number;
}

const hasFailed = ({ verdict }: Outcome): boolean => verdict !== 'right';
const outcomesOf = (results: Result[], system: string): Outcome[] => results.map(({ outcomes }) => outcomes[system]);
const failuresOf = (results: Result[], system: string): number => outcomesOf(results, system).filter(hasFailed).length;

/** Reweave against the baseline that failed least. */
export function compare(results: Result[]): Comparison {
  const [baseline] = Object.keys(BASELINES).sort((a, b) => failuresOf(results, a) - failuresOf(results, b));
  const pairs = results.map(({ outcomes }): [boolean, boolean] => [
    hasFailed(outcomes[REWEAVE]),
    hasFailed(outcomes[baseline]),
  ]);
  return {
    baseline,
    ratio: ratioOf(pairs),
    interval: ratioInterval(pairs),
    onlyReweaveFailed: pairs.filter(([ours, theirs]) => ours && !theirs).length,
    onlyBaselineFailed: pairs.filter(([ours, theirs]) => theirs && !ours).length,
  };
}

function rowOf(results: Result[], system: string): (string | number)[] {
  const outcomes = outcomesOf(results, system);
  const failed = failuresOf(results, system);
  const percent = (share: number): string => (100 * share).toFixed(0);
  const [low, high] = shareInterval(failed, outcomes.length).map(percent);
  const mean = (of: (outcome: Outcome) => number): number =>
    outcomes.reduce((sum, outcome) => sum + of(outcome), 0) / outcomes.length;
  return [
    system,
    failed,
    `${percent(failed / outcomes.length)}% (${low} to ${high})`,
    ...['wrong', 'gave up'].map((wanted) => outcomes.filter(({ verdict }) => verdict === wanted).length),
    mean(({ calls }) => calls.length).toFixed(2),
    mean(({ tokens }) => tokens).toFixed(0),
  ];
}

export function formatResults(results: Result[]): string {
  const header = ['System', 'Failed', 'Share', 'Wrong, let through', 'Gave up', 'Calls a task', 'Tokens a task'];
  const byKind = Object.entries(KINDS).map(([name, { title }]) => {
    const own = results.filter(({ task }) => task.kind === name);
    return [title, own.length, ...SYSTEMS.map((system) => failuresOf(own, system))];
  });
  const { baseline, ratio, interval, onlyReweaveFailed, onlyBaselineFailed } = compare(results);
  const [low, high] = interval.map((bound) => bound.toFixed(2));
  return [
    markdownTable(
      header,
      SYSTEMS.map((system) => rowOf(results, system)),
    ),
    markdownTable(['Failed, by kind', 'Tasks', ...SYSTEMS], byKind),
    `Reweave fails ${ratio.toFixed(2)} times as often (${low} to ${high}) as the best baseline, ${baseline}. ` +
      `Of the two, only Reweave fails ${onlyReweaveFailed} tasks, and only the baseline ${onlyBaselineFailed}.`,
  ].join('\n\n');
}
