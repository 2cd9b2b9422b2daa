import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { groupBy } from '../../lib/collections.ts';
import { formatNumber, plural } from '../../lib/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { Sentence, Sentences } from '../../ui/sentence.tsx';

export const PreviewFragment = graphql(`
  fragment Preview on ReplayPreview {
    matched total unknownOutcomes items { action reason reusedNodeIds rerunNodeIds definitionChanged warnings }
  }
`);

type PreviewData = ResultOf<typeof PreviewFragment>;

function planOf({
  action,
  reason,
  reusedNodeIds,
  rerunNodeIds,
  definitionChanged,
}: PreviewData['items'][number]): string {
  if (action === 'SKIP') return `Skipped. ${reason ?? ''}`;
  if (action === 'COMPENSATE') return 'Tries its stuck undo again.';
  const rerun =
    rerunNodeIds.length > 3 ? plural(rerunNodeIds.length, 'node') : rerunNodeIds.map((id) => `\`${id}\``).join(', ');
  const reused = reusedNodeIds.length > 0 ? ` and reuses ${plural(reusedNodeIds.length, 'result')}` : '';
  return `Runs ${rerun || 'nothing'} again${reused}.${definitionChanged ? ' The workflow has been edited since.' : ''}`;
}

/** What a replay would do, with letters that would fare alike counted together. */
export function Preview({ preview: { matched, total, unknownOutcomes, items } }: { preview: PreviewData }): ReactNode {
  const warnings = [...new Set(items.flatMap((item) => item.warnings))].slice(0, 5);
  return (
    <>
      <div className="divide-y rounded-lg border *:px-3 *:py-2">
        {matched > 1 && (
          <p className="font-medium">
            {formatNumber(total)} of {plural(matched, 'letter')} can be replayed.
            {items.length < matched && ` The first ${items.length}:`}
          </p>
        )}
        {[...groupBy(items, planOf)].slice(0, 6).map(([plan, { length }]) => (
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
          <Sentences texts={warnings} />
        </Notice>
      )}
    </>
  );
}
