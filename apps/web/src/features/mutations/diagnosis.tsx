import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { Facts } from '../../ui/card.tsx';
import { Sentences } from '../../ui/sentence.tsx';
import { DECOMPOSITION_LABELS, label, SIGNATURE_LABELS, SYSTEM_FAULT_LABELS } from '../../words/labels.ts';

export const DiagnosisFragment = graphql(`
  fragment Diagnosis on Diagnosis { system cognitive decomposition temporal signature evidence }
`);

export function Diagnosis({ diagnosis }: { diagnosis: ResultOf<typeof DiagnosisFragment> }): ReactNode {
  const { system, cognitive, decomposition, temporal, signature, evidence } = diagnosis;
  return (
    <div className="flex flex-col gap-3">
      <Facts
        facts={{
          What: SYSTEM_FAULT_LABELS[system],
          Judgement: cognitive && label(cognitive),
          Where: decomposition && DECOMPOSITION_LABELS[decomposition],
          Pattern: temporal && label(temporal),
          Signature: signature && SIGNATURE_LABELS[signature],
        }}
      />
      {evidence.length > 0 && <Sentences texts={evidence} />}
    </div>
  );
}
