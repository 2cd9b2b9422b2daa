import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { groupBy } from '../../lib/collections.ts';
import { formatNumber, listNames, plural } from '../../lib/format.ts';
import { Disclosure } from '../../ui/disclosure.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Sentence, Sentences } from '../../ui/sentence.tsx';

export const PreviewFragment = graphql(`
  fragment Preview on ReplayPreview {
    matched total unknownOutcomes items { action reason reusedNodeIds rerunNodeIds awaitingNodeIds definitionChanged warnings }
  }
`);

const WARNINGS_SHOWN = 5;

type PreviewData = ResultOf<typeof PreviewFragment>;

function named(ids: string[]): string {
  return ids.length > 3 ? plural(ids.length, 'node') : listNames(ids);
}

function planOf({
  action,
  reason,
  reusedNodeIds,
  rerunNodeIds,
  awaitingNodeIds,
  definitionChanged,
}: PreviewData['items'][number]): string {
  if (action === 'SKIP') return `Skipped. ${reason ?? ''}`;
  if (action === 'COMPENSATE') return 'Tries its stuck undo again.';
  const asks =
    awaitingNodeIds.length > 0 ? ` Asks a person before it repeats the side effect of ${named(awaitingNodeIds)}.` : '';
  const reused = reusedNodeIds.length > 0 ? ` and reuses ${plural(reusedNodeIds.length, 'result')}` : '';
  return `Runs ${named(rerunNodeIds) || 'nothing'} again${reused}.${asks}${definitionChanged ? ' The workflow has been edited since.' : ''}`;
}

/** What a replay would do, with letters that would fare alike counted together. */
export function Preview({ preview: { matched, total, unknownOutcomes, items } }: { preview: PreviewData }): ReactNode {
  const warnings = [...new Set(items.flatMap((item) => item.warnings))];
  return (
    <>
      <div className="divide-y rounded-lg border *:px-3 *:py-2">
        {matched > 1 && (
          <p className="font-medium">
            {formatNumber(total)} of {plural(matched, 'letter')} can be replayed.
            {items.length < matched && ` The first ${items.length}:`}
          </p>
        )}
        {[...groupBy(items, planOf)].map(([plan, { length }]) => (
          <p key={plan} className="wrap-anywhere flex gap-3">
            <span className="grow">
              <Sentence text={plan} />
            </span>
            {matched > 1 && <span className="whitespace-nowrap text-muted">{plural(length, 'letter')}</span>}
          </p>
        ))}
      </div>
      {(unknownOutcomes > 0 || warnings.length > 0) && (
        <Notice tone="warn">
          {unknownOutcomes > 0 && (
            <p>{plural(unknownOutcomes, 'replay')} would repeat an action that may already have had its effect.</p>
          )}
          <Sentences texts={warnings.slice(0, WARNINGS_SHOWN)} />
          {warnings.length > WARNINGS_SHOWN && (
            <Disclosure label={`${warnings.length - WARNINGS_SHOWN} more`}>
              <Sentences texts={warnings.slice(WARNINGS_SHOWN)} />
            </Disclosure>
          )}
        </Notice>
      )}
    </>
  );
}
