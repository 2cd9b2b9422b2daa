import { PencilLine, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatMultiple } from '../../lib/format.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Section } from '../../ui/card.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { GraphDiff } from '../graph/graph-diff.tsx';
import { ReadOnlyNote } from '../shell/read-only-note.tsx';
import { useViewer } from '../shell/viewer.tsx';
import type { DecisionChoice } from './decisions/decision-form.tsx';
import { wordsFor } from './outcome.ts';
import type { Escalation } from './use-escalation.ts';

export function Recommendations({
  escalation,
  onChoose,
}: {
  escalation: Escalation;
  onChoose(choice: DecisionChoice): void;
}): ReactNode {
  const { recommendations, actions, whoMayDecide, whyRuledOut } = escalation;
  const mayDecide = useViewer().canOperate && !whyRuledOut;
  // What to approve or answer is the person's to judge.
  const isRanked = recommendations.length > 1 && escalation.pendingAction === null && escalation.question === null;
  const canPatch = actions.includes('APPLY_PATCH');
  return (
    <Section title="What to do" note={isRanked && 'Best first'}>
      <ReadOnlyNote task="decide" />
      {whoMayDecide && (
        <Notice tone={whyRuledOut ? 'warn' : 'neutral'} icon={ShieldCheck}>
          <Sentence text={whoMayDecide} />
          {whyRuledOut && (
            <p>
              <span className="font-medium">You may not:</span> <Sentence text={whyRuledOut} />
            </p>
          )}
        </Notice>
      )}
      <ol aria-label="Recommendations" className="divide-y rounded-lg border empty:hidden">
        {recommendations.map((recommendation, index) => (
          <li key={recommendation.id} className="flex flex-col gap-3 p-3">
            <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
              <div className="wrap-anywhere grow basis-64">
                <p className="font-medium">
                  <Sentence text={recommendation.title} />
                </p>
                <p className="text-muted">
                  <Sentence text={recommendation.detail} />
                </p>
              </div>
              <div className="ml-auto flex items-center gap-3">
                {recommendation.expectedCost > 0 && (
                  <Badge
                    label={`Costs ${formatMultiple(recommendation.expectedCost)}`}
                    title="As a multiple of one run of the node"
                  />
                )}
                {mayDecide && (
                  <Button
                    variant={index === 0 ? 'primary' : 'secondary'}
                    className="min-w-28"
                    onClick={() => onChoose({ escalation, action: recommendation.action, recommendation })}
                  >
                    {wordsFor(escalation, recommendation.action).verb}
                  </Button>
                )}
              </div>
            </div>
            {recommendation.repair && <GraphDiff diff={recommendation.repair.diff} />}
          </li>
        ))}
      </ol>
      {canPatch && mayDecide && (
        <Button
          icon={PencilLine}
          className="self-start"
          onClick={() => onChoose({ escalation, action: 'APPLY_PATCH' })}
        >
          Write a patch
        </Button>
      )}
    </Section>
  );
}
