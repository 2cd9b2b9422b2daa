import type {
  BreakerScope,
  CognitiveFault,
  DecompositionFault,
  Diagnosis,
  Failure,
  FailureKind,
  Signature,
  SystemFault,
  TemporalPattern,
} from '@reweave/engine';

export interface FailureView {
  kind: FailureKind;
  message: string;
  retryAfterMs: number | null;
  countedAgainst: BreakerScope | null;
  blockedOn: string | null;
  blame: string | null;
  topic: string | null;
}

export interface DiagnosisView {
  system: SystemFault;
  cognitive: CognitiveFault | null;
  decomposition: DecompositionFault | null;
  temporal: TemporalPattern | null;
  signature: Signature | null;
  evidence: string[];
}

export function failureView(failure: Failure): FailureView {
  return {
    kind: failure.kind,
    message: failure.message,
    retryAfterMs: failure.retryAfterMs ?? null,
    countedAgainst: failure.countedAgainst ?? null,
    blockedOn: failure.blockedOn ?? null,
    blame: failure.blame ?? null,
    topic: failure.topic ?? null,
  };
}

export function diagnosisView(diagnosis: Diagnosis): DiagnosisView {
  return {
    system: diagnosis.system,
    cognitive: diagnosis.cognitive ?? null,
    decomposition: diagnosis.decomposition ?? null,
    temporal: diagnosis.temporal ?? null,
    signature: diagnosis.signature ?? null,
    evidence: diagnosis.evidence,
  };
}
