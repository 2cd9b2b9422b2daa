import { ArrowLeftRight, GitMerge, Hand, type LucideIcon, Minus, Plus, RotateCw, Split } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Enum, graphql, type ResultOf } from '../../api/graphql.ts';
import { formatMultiple, formatUsd } from '../../lib/format.ts';
import { useUrl } from '../../lib/url.ts';
import { State } from '../../ui/badge.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Ago } from '../../ui/time.tsx';
import { label } from '../../words/labels.ts';
import { helpLook } from '../../words/looks.ts';

export const MutationRowFragment = graphql(`
  fragment MutationRow on GraphMutation {
    id repairId at workflow type summary trigger level strategy expectedCost actualCost actualCostUsd helped undoes
  }
`);

type MutationRowData = ResultOf<typeof MutationRowFragment>;

export const MUTATION_ICONS: Record<Enum<'MutationType'>, LucideIcon> = {
  ADD_NODE: Plus,
  REMOVE_NODE: Minus,
  REPLACE_NODE: ArrowLeftRight,
  ADD_EDGE: GitMerge,
  SPLIT_PARALLEL: Split,
  LOOP_BACK: RotateCw,
  ESCALATE_HUMAN: Hand,
};

/** Asking a person and undoing a repair are logged too, but have no cost or verdict of their own. */
export function isRepair({ type, undoes }: MutationRowData): boolean {
  return type !== 'ESCALATE_HUMAN' && !undoes;
}

export function triggerText({ trigger }: MutationRowData): string {
  return trigger.replace(/^[A-Z_]+(?=:)/, label);
}

function costOf({ expectedCost, actualCost, actualCostUsd }: MutationRowData): string {
  if (actualCost === null) return `${formatMultiple(expectedCost)} expected`;
  return actualCostUsd ? `${formatUsd(actualCostUsd)} (${formatMultiple(actualCost)})` : formatMultiple(actualCost);
}

/** Each row opens in the page's `MutationDialog`. */
export function MutationRows({
  mutations,
  acrossRuns,
}: {
  mutations: readonly MutationRowData[];
  acrossRuns?: boolean;
}): ReactNode {
  const url = useUrl();
  return (
    <ul aria-label="Mutations" className="@container divide-y">
      {mutations.map((mutation, index) => {
        // The cause, cost and result are those of the whole repair, so its other steps do not repeat them.
        const leads = mutations[index - 1]?.repairId !== mutation.repairId;
        const Icon = MUTATION_ICONS[mutation.type];
        return (
          <li key={mutation.id} className="relative flex gap-3 px-4 py-2.5 hover:bg-sunken md:px-5">
            <span
              data-tone={isRepair(mutation) ? 'repair' : 'neutral'}
              className="mt-0.5 grid size-6 shrink-0 place-items-center rounded-md bg-tone-soft text-tone"
            >
              <Icon role="img" aria-label={label(mutation.type)} />
            </span>
            <div className="flex min-w-0 grow @2xl:flex-row flex-col @2xl:items-center gap-x-6 gap-y-0.5">
              <div className="min-w-0 grow">
                <button
                  type="button"
                  aria-haspopup="dialog"
                  onClick={() => url.go({ mutation: mutation.id })}
                  className="stretched wrap-anywhere text-left"
                >
                  <span className="line-clamp-3">
                    <Sentence text={mutation.summary} />
                  </span>
                </button>
                {leads && (
                  <p className="wrap-anywhere @2xl:line-clamp-1 line-clamp-2 text-muted">
                    <Sentence text={triggerText(mutation)} />
                  </p>
                )}
                <p className="text-muted text-xs">
                  {acrossRuns && `${mutation.workflow} · `}Level {mutation.level} ·{' '}
                  {label(mutation.strategy ?? mutation.type)} · {leads ? <Ago at={mutation.at} /> : 'the same repair'}
                </p>
              </div>
              {leads && isRepair(mutation) && (
                <p className="flex shrink-0 @2xl:flex-row-reverse items-center @2xl:gap-6 gap-2 text-xs">
                  <span className="flex @2xl:w-24">
                    <State {...helpLook(mutation.helped)} />
                  </span>
                  <span
                    className="text-muted tabular-nums"
                    title="Its cost, and that as a multiple of one run of the node"
                  >
                    {costOf(mutation)}
                  </span>
                </p>
              )}
            </div>
          </li>
        );
      })}
    </ul>
  );
}
