import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { Badge } from '../../ui/badge.tsx';
import { levelName } from '../../words/labels.ts';
import { DEGRADED, HEALED } from '../../words/looks.ts';

export const RunBadgesFragment = graphql(`fragment RunBadges on Run { status level degraded }`);

/** What a run's state leaves unsaid: how it got there, and what it lost or left behind. */
export function RunBadges({
  run: { status, level, degraded },
}: {
  run: ResultOf<typeof RunBadgesFragment>;
}): ReactNode {
  const completed = status === 'COMPLETED';
  return (
    <>
      {degraded && <Badge {...DEGRADED} title="It dropped an optional node, or kept a result built on a draft" />}
      {completed && level === 5 && <Badge label="Escalated" title="It reached the inbox on its way" />}
      {completed && level !== null && level < 5 && !degraded && (
        <Badge {...HEALED} label={`Healed at level ${level}`} title={levelName(level)} />
      )}
    </>
  );
}
