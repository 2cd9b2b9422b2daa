import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { Facts } from '../../ui/card.tsx';
import { Sentences } from '../../ui/sentence.tsx';
import { DECOMPOSITION_FAULTS, label, SIGNATURES, SYSTEM_FAULTS } from '../../words/labels.ts';

export const DiagnosisFragment = graphql(`
  fragment Diagnosis on Diagnosis { system cognitive decomposition temporal signature evidence }
`);

export function Diagnosis({ diagnosis }: { diagnosis: ResultOf<typeof DiagnosisFragment> }): ReactNode {
  const { system, cognitive, decomposition, temporal, signature, evidence } = diagnosis;
  return (
    <div className="flex flex-col gap-3">
      <Facts
        facts={{
          What: SYSTEM_FAULTS[system],
          Judgement: cognitive && label(cognitive),
          Where: decomposition && DECOMPOSITION_FAULTS[decomposition],
          Pattern: temporal && label(temporal),
          Signature: signature && SIGNATURES[signature],
        }}
      />
      {evidence.length > 0 && <Sentences texts={evidence} />}
    </div>
  );
}
