import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { shortId } from '../../lib/format.ts';

export const RunNameFragment = graphql(`fragment RunName on Run { id caption }`);

/** Which record a run is about, and the short id that the list of runs shows. */
export function RunName({ run: { id, caption } }: { run: ResultOf<typeof RunNameFragment> }): ReactNode {
  return (
    <span className="flex min-w-0 items-baseline gap-2">
      {caption && (
        <span title={caption} className="truncate">
          {caption}
        </span>
      )}
      <span className="shrink-0 font-mono text-muted text-xs">{shortId(id)}</span>
    </span>
  );
}
