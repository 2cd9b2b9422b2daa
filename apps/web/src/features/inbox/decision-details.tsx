import type { ReactNode } from 'react';
import { formatDuration, formatNumber, formatUsd } from '../../lib/format.ts';
import { Facts, Section } from '../../ui/card.tsx';
import { Value } from '../../ui/value.tsx';
import { label } from '../../words/labels.ts';
import { Fields } from './fields.tsx';
import type { Escalation } from './use-escalation.ts';

/** What the person who decided gave. */
export function DecisionDetails({ escalation }: { escalation: Escalation }): ReactNode {
  const { resolvedWith, suppliedOutput, appliedPatch, edits, question, newBudget: budget } = escalation;
  return (
    <>
      {resolvedWith === 'PROVIDE_OUTPUT' && suppliedOutput !== null && (
        <Section title={question === null ? 'The output that was supplied' : 'The answer'}>
          <Value label="the supplied output" value={suppliedOutput} />
        </Section>
      )}
      {edits !== null && (
        <Section title="What the approver changed">
          <Fields value={edits} />
        </Section>
      )}
      {Array.isArray(appliedPatch) && (
        <Section title="The patch that was applied">
          {appliedPatch.map(({ type, llm, ...step }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a step has no identity but its place
            <Fields key={index} value={{ step: label(type), ...step, ...llm }} />
          ))}
        </Section>
      )}
      {budget && (
        <Section title="The new budget">
          <Facts
            facts={{
              Spend: budget.usd !== null && formatUsd(budget.usd),
              Tokens: budget.tokens !== null && formatNumber(budget.tokens),
              Time: budget.timeMs !== null && formatDuration(budget.timeMs),
            }}
          />
        </Section>
      )}
    </>
  );
}
