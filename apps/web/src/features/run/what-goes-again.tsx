import { Lock, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { runTopic } from '../../api/changes.ts';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { listNames } from '../../lib/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Loaded } from '../../ui/states.tsx';

const EffectsQuery = graphql(`
  query WhatGoesAgain($runId: ID!, $nodeId: String!) {
    run(id: $runId) { sideEffects(from: $nodeId) { nodeId status undoable } }
  }
`);

interface WhatGoesAgainProps {
  runId: string;
  nodeId: string;
  /** False where the node's own action will not run again, as when its output is supplied. */
  itself?: boolean;
  /** Leads the list, if there is one. */
  children?: ReactNode;
}

/** The side effects that happen a second time if this node's work is redone. */
export function WhatGoesAgain({ runId, nodeId, itself = true, children }: WhatGoesAgainProps): ReactNode {
  return (
    <Loaded query={useLive(EffectsQuery, { runId, nodeId }, [runTopic(runId)])}>
      {({ run }) => {
        const effects = (run?.sideEffects ?? []).filter(
          (effect) => effect.status !== 'UNDONE' && (itself || effect.nodeId !== nodeId),
        );
        const names = (undone: boolean): string =>
          listNames(
            effects
              .filter(({ undoable, status }) => (undoable && status !== 'STUCK') === undone)
              .map((effect) => effect.nodeId),
          );
        const [repeated, redone] = [names(false), names(true)];
        return (
          effects.length > 0 && (
            <div className="flex flex-col gap-2">
              {children}
              {repeated && (
                <Notice tone="warn" icon={Lock}>
                  <Sentence text={`${repeated} cannot be undone, and will go again.`} />
                </Notice>
              )}
              {redone && (
                <Notice tone="neutral" icon={Undo2}>
                  <Sentence text={`${redone} will be undone, and then go again.`} />
                </Notice>
              )}
            </div>
          )
        );
      }}
    </Loaded>
  );
}
