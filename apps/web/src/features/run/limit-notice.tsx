import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { plural } from '../../lib/format.ts';
import { runHref } from '../../lib/url.ts';
import { buttonClass } from '../../ui/button.tsx';
import { Link } from '../../ui/link.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Code } from '../../ui/sentence.tsx';
import { RUN_LOOKS } from '../../words/looks.ts';

// Apart from the run's own query, as it is other runs that change the answer.
const TurnQuery = graphql(`query PlaceInLine($id: ID!) { run(id: $id) { placeInLine { runs key ahead heldBy } } }`);

export function LimitNotice({ runId }: { runId: string }): ReactNode {
  const turn = useLive(TurnQuery, { id: runId }, ['runChanged']).data?.run?.placeInLine;
  if (!turn) return null;
  const [holder] = turn.heldBy;
  const action = holder && (
    <Link href={runHref(holder)} className={buttonClass()}>
      See the first in line
    </Link>
  );
  return (
    <Notice {...RUN_LOOKS.WAITING} action={action}>
      It waits for its turn{turn.ahead > 0 && `, behind ${plural(turn.ahead, 'run')}`}. The limit is{' '}
      {plural(turn.runs, 'unfinished run')}
      {turn.key !== null && (
        <>
          {' '}
          with the key <Code>{turn.key}</Code>
        </>
      )}
      .
    </Notice>
  );
}
