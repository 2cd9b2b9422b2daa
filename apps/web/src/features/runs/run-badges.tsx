import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { plural, shorten } from '../../lib/format.ts';
import { Badge } from '../../ui/badge.tsx';
import { levelName } from '../../words/labels.ts';
import { DEGRADED, HEALED, NODE_LOOKS } from '../../words/looks.ts';

export const RunBadgesFragment = graphql(`fragment RunBadges on Run { status level degraded standing }`);

/** What a run's state leaves unsaid: how it got there, and what it lost or left behind. */
export function RunBadges({
  run: { status, level, degraded, standing },
}: {
  run: ResultOf<typeof RunBadgesFragment>;
}): ReactNode {
  const completed = status === 'COMPLETED';
  return (
    <>
      {standing.length > 0 && (
        <Badge
          {...NODE_LOOKS.STANDING}
          label={`Not undone: ${standing.length > 1 ? plural(standing.length, 'node') : shorten(standing.join(), 16)}`}
          title={`Side effects still stand: ${standing.slice(0, 20).join(', ')}`}
        />
      )}
      {degraded && <Badge {...DEGRADED} title="It dropped an optional node, or kept a result built on a draft" />}
      {completed && level === 5 && <Badge label="Escalated" title="It reached the inbox on its way" />}
      {completed && level !== null && level < 5 && !degraded && (
        <Badge {...HEALED} label={`Healed at level ${level}`} title={levelName(level)} />
      )}
    </>
  );
}
