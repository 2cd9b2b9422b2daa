import { Lock, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { runQuery } from '../../../api/client.ts';
import { graphql, type ResultOf } from '../../../api/graphql.ts';
import { groupBy, sum } from '../../../lib/collections.ts';
import { listNames, plural } from '../../../lib/format.ts';
import { Badge } from '../../../ui/badge.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { Sentence } from '../../../ui/sentence.tsx';
import { effectLook } from '../../run/side-effects.tsx';
import { RunName, RunNameFragment } from '../../runs/run-name.tsx';

/** A person could not read through more. The rest of a larger incident takes another decision. */
const MOST_COVERED = 1000;

const CoveredQuery = graphql(
  `query Covered($id: ID!, $before: String) {
    escalations(filter: { incidentId: $id, status: [OPEN] }, before: $before, last: 50) {
      pageInfo { hasPreviousPage startCursor }
      nodes { id workflow nodeId run { ...RunName } }
    }
  }`,
  [RunNameFragment],
);

// Apart, as many escalations may be of one run's items, and each reading of a run's effects reads its whole graph.
const EffectsQuery = graphql(`
  query CoveredEffects($ids: [ID!]) { runs(filter: { ids: $ids }) { nodes { id sideEffects { status undoable summary } } } }
`);

type Effects = ResultOf<typeof EffectsQuery>['runs']['nodes'][number]['sideEffects'];
type Page = ResultOf<typeof CoveredQuery>['escalations'];
export type Member = Page['nodes'][number] & { effects?: Effects };

/** The open escalations of an incident, oldest first. */
export async function readMembers(incidentId: string, effects: boolean): Promise<Member[]> {
  const members: Member[] = [];
  const effectsOf = new Map<string, Effects>();
  for (let before: string | null = null; members.length < MOST_COVERED; ) {
    const page: Page = (await runQuery(CoveredQuery, { id: incidentId, before })).escalations;
    const ids = [...new Set(page.nodes.map(({ run }) => run.id))].filter((id) => !effectsOf.has(id));
    if (effects && ids.length > 0)
      for (const { id, sideEffects } of (await runQuery(EffectsQuery, { ids })).runs.nodes)
        effectsOf.set(id, sideEffects);
    members.push(...page.nodes.toReversed().map((member) => ({ ...member, effects: effectsOf.get(member.run.id) })));
    if (!page.pageInfo.hasPreviousPage) break;
    before = page.pageInfo.startCursor;
  }
  return members;
}

function effectsLeft({ effects = [] }: Member): Effects {
  return effects.filter(({ status }) => status !== 'UNDONE');
}

function permanentCount(member: Member): number {
  return effectsLeft(member).filter(({ undoable }) => !undoable).length;
}

/** Each run that a decision on a whole incident reaches. For an abort, those with what cannot be undone come first. */
export function Covered({ members, abort }: { members: Member[]; abort: boolean }): ReactNode {
  const runs = [...new Map(members.map((member) => [member.run.id, member])).values()];
  const byRun = groupBy(members, ({ run }) => run.id);
  const effects = runs.flatMap(effectsLeft).length;
  const staying = sum(runs, permanentCount);
  return (
    <div className="flex flex-col gap-2">
      {abort && (
        <Notice tone={staying > 0 ? 'warn' : 'neutral'} icon={staying > 0 ? Lock : Undo2}>
          {effects === 0
            ? 'None of these runs has had a side effect, so there is nothing to undo.'
            : `These runs have had ${plural(effects, 'side effect')}: ${effects - staying} will be undone, and ${staying} cannot be.`}
        </Notice>
      )}
      <ul
        aria-label="Runs that it applies to"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        className="max-h-64 divide-y overflow-y-auto rounded-lg border"
      >
        {runs
          .toSorted((a, b) => permanentCount(b) - permanentCount(a))
          .map((member) => (
            <li key={member.id} className="flex flex-col gap-1 px-3 py-2">
              <p className="flex justify-between gap-3">
                <RunName run={member.run} />
                <span className="shrink-0 text-muted text-xs">{member.workflow}</span>
              </p>
              {members.length > runs.length && (
                <p className="wrap-anywhere text-muted text-xs">
                  <Sentence text={listNames(byRun.get(member.run.id)?.flatMap(({ nodeId }) => nodeId ?? []) ?? [])} />
                </p>
              )}
              {effectsLeft(member).map((effect, index) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: one node may have had the same effect twice
                <p key={index} className="wrap-anywhere flex items-start justify-between gap-3 text-muted text-xs">
                  <span>
                    <Sentence text={effect.summary} />
                  </span>
                  <Badge {...effectLook(effect)} />
                </p>
              ))}
            </li>
          ))}
      </ul>
    </div>
  );
}
