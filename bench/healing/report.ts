import { type Fault, FORBIDDEN, NO_FAULT, UNFIXABLE, UNNOTICEABLE } from './faults.ts';
import type { Verdict } from './judge.ts';
import { markdownTable } from './table.ts';

export const RUNS = 10;
export const RUNS_AFTER = 3;
export const REWEAVE = 'Reweave';
export const HINTED = 'Reweave, with hints';

/** The runs of one policy under one fault. */
export interface Series {
  fault: Fault;
  policy: string;
  runs: Verdict[];
  /** More runs, after `suggest --write`. */
  written?: { suggestions: number; runs: Verdict[] };
}

export interface HealingReport {
  seed: string;
  series: Series[];
}

type Cost = Pick<Verdict, 'calls' | 'usd'>;

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
const distinct = <Item>(items: Item[]): Item[] => [...new Set(items)];
const count = (series: Series[], wanted: Verdict['outcome']): number =>
  series.flatMap(({ runs }) => runs).filter(({ outcome }) => outcome === wanted).length;
export const isHealed = (one: Series): boolean => count([one], 'right') === RUNS;
const isFixable = ({ fault }: Series): boolean => ![NO_FAULT, UNFIXABLE, UNNOTICEABLE].includes(fault.kind);
const costText = ({ calls, usd }: Cost): string => `${Number((100 * usd).toFixed(2))}¢, ${calls}`;
const together = (costs: Cost[]): Cost => ({
  calls: sum(costs.map(({ calls }) => calls)),
  usd: sum(costs.map(({ usd }) => usd)),
});

/** One figure for each policy. */
function cell(series: Series[], figure: (own: Series[]) => number): string {
  const policies = distinct(series.map(({ policy }) => policy));
  return policies.map((wanted) => figure(series.filter(({ policy }) => policy === wanted))).join(' / ');
}

function byKind(series: Series[]): string {
  const kinds = distinct(series.map(({ fault }) => fault.kind));
  const fixable = series.filter(isFixable);
  const groups: [string, Series[]][] = [
    ...kinds.map((kind): [string, Series[]] => [kind, series.filter(({ fault }) => fault.kind === kind)]),
    ['**All fixable faults**', fixable],
    ['The same, less those that Reweave asks about by design', fixable.filter(({ fault }) => fault.kind !== FORBIDDEN)],
  ];
  return markdownTable(
    ['Kind of fault', 'Faults', 'Faults healed', 'Runs right', 'Runs wrong, let through', 'Effects repeated'],
    groups.map(([name, group]) => [
      name,
      distinct(group.map(({ fault }) => fault)).length,
      cell(group, (own) => own.filter(isHealed).length),
      cell(group, (own) => count(own, 'right')),
      cell(group, (own) => count(own, 'wrong')),
      cell(group, (own) => sum(own.flatMap(({ runs }) => runs.map(({ repeated }) => repeated)))),
    ]),
  );
}

function byFault(series: Series[], hinted: Series[]): string {
  const rows = distinct(series.map(({ fault }) => fault)).map((wanted) => {
    const [group = [], withHints = []] = [series, hinted].map((some) => some.filter(({ fault }) => fault === wanted));
    const calls = (own: Series[]): number => sum(own.flatMap(({ runs }) => runs.map((run) => run.calls)));
    return [
      wanted.name,
      cell(group, (own) => count(own, 'right')),
      cell(withHints, (own) => count(own, 'right')),
      cell(group, calls),
    ];
  });
  return markdownTable(['Fault', `Runs right, of ${RUNS}`, HINTED, 'Calls'], rows);
}

/** What each run cost beyond that of the same order with no fault. Last comes the median of the runs after writing. */
function extraOf(one: Series, all: Series[]): Cost[] {
  const runsOf = ({ runs, written }: Series): Verdict[] => [...runs, ...(written?.runs ?? [])];
  const clean = runsOf(all.find(({ fault, policy }) => fault.kind === NO_FAULT && policy === one.policy) as Series);
  const extra = runsOf(one).map(({ calls, usd }, at) => ({
    calls: calls - (clean[at]?.calls ?? 0),
    usd: usd - (clean[at]?.usd ?? 0),
  }));
  const after = extra.splice(RUNS).sort((a, b) => a.calls - b.calls || a.usd - b.usd);
  return [...extra, ...after.splice(Math.floor(RUNS_AFTER / 2), 1)];
}

function costs(series: Series[]): string[] {
  const recurring = series.filter((one) => one.fault.recurs && one.policy === REWEAVE && isHealed(one));
  const extras = recurring.map((one) => extraOf(one, series));
  const inBoth = series.filter(
    (one) => one.policy === 'Loops' && isHealed(one) && recurring.some(({ fault }) => fault === one.fault),
  );
  const row = (name: string, some: Series[]): string[] => [
    `${name} (${some.length} faults)`,
    ...Array.from({ length: RUNS + 1 }, (_, at) => {
      const known = some.flatMap((one) => extraOf(one, series)[at] ?? []);
      return known.length > 0 ? costText(together(known)) : '';
    }),
  ];
  const isHalved = (extra: Cost[]): boolean => {
    const [first, last] = [extra[0], extra[RUNS - 1]] as [Cost, Cost];
    return first.usd > 0 ? last.usd <= first.usd / 2 : last.calls <= first.calls / 2;
  };
  const [halved, ended] = [extras.filter(isHalved), extras.filter((extra) => (extra[RUNS]?.calls ?? 1) <= 0)];
  return [
    `Of the ${recurring.length} recurring faults that Reweave heals, ${halved.length} cost at most half as much in run ${RUNS} as in run 1, and ${ended.length} cost no call once the suggestions are written. Each cell is the cents and the calls beyond a run with no fault.`,
    markdownTable(
      ['Run', ...Array.from({ length: RUNS }, (_, at) => `${at + 1}`), 'Written'],
      [
        row(REWEAVE, recurring),
        row(
          'Reweave, where both heal',
          recurring.filter(({ fault }) => inBoth.some((one) => one.fault === fault)),
        ),
        row('Loops, where both heal', inBoth),
      ],
    ),
    markdownTable(
      ['Recurring fault', 'Run 1', `Run ${RUNS}`, 'Suggestions', 'Written'],
      recurring.map((one) => {
        const extra = extraOf(one, series).map(costText);
        const ending = one.written?.runs.every(({ outcome }) => outcome === 'right') ? '' : ', and not all right';
        return [
          one.fault.name,
          extra[0] ?? '',
          extra[RUNS - 1] ?? '',
          one.written?.suggestions ?? 0,
          extra[RUNS] + ending,
        ];
      }),
    ),
  ];
}

function shortfalls(series: Series[]): string {
  return series
    .filter((one) => [REWEAVE, HINTED].includes(one.policy) && isFixable(one) && !isHealed(one))
    .map(({ fault, policy, runs }) => {
      const reason = runs.find(({ outcome }) => outcome !== 'right')?.reason ?? 'It finished with a wrong value.';
      return `- ${policy} fell short: ${fault.name}. ${reason}`;
    })
    .join('\n');
}

export function formatHealing({ seed, series }: HealingReport): string {
  const hinted = series.filter(({ policy }) => policy === HINTED);
  const plain = series.filter(({ policy }) => policy !== HINTED);
  const policies = distinct(plain.map(({ policy }) => policy)).join(' / ');
  const sections = [
    `Simulated models and faults, with no hint from any tool, and seed ${seed}. Each cell is ${policies}.`,
    byKind(plain),
    byFault(plain, hinted),
    ...costs(plain),
    shortfalls(series),
  ];
  return sections.filter(Boolean).join('\n\n');
}
