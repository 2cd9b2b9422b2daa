import type { DiagnosisView, FailureView } from '@reweave/runtime';
import { builder } from './builder.ts';
import {
  BreakerScope,
  CognitiveFault,
  DecompositionFault,
  FailureKind,
  Signature,
  SystemFault,
  TemporalPattern,
} from './enums.ts';

export const Failure = builder.objectRef<FailureView>('Failure').implement({
  description: 'What went wrong in one attempt.',
  fields: (t) => ({
    kind: t.expose('kind', { type: FailureKind, description: 'Read from the whole reply, not from its status alone.' }),
    message: t.exposeString('message', { description: 'The error, with secrets redacted. Show it as text.' }),
    retryAfterMs: t.exposeFloat('retryAfterMs', {
      nullable: true,
      description: 'The wait that the reply asked for, whether or not it was worth waiting.',
    }),
    countedAgainst: t.expose('countedAgainst', {
      type: BreakerScope,
      nullable: true,
      description: 'The scope of the one breaker that it counted against.',
    }),
    blockedOn: t.exposeString('blockedOn', { nullable: true, description: 'The node that it says it needs.' }),
    blame: t.exposeString('blame', { nullable: true, description: 'The node whose output it says is wrong.' }),
    topic: t.exposeString('topic', { nullable: true, description: 'What it is about, to match a skill by.' }),
  }),
});

export const Diagnosis = builder.objectRef<DiagnosisView>('Diagnosis').implement({
  description: "A failure's place on four dimensions. Level 1 of the ladder needs only the first.",
  fields: (t) => ({
    system: t.expose('system', { type: SystemFault, description: 'How it failed.' }),
    cognitive: t.expose('cognitive', {
      type: CognitiveFault,
      nullable: true,
      description: 'Null where no judgement was involved.',
    }),
    decomposition: t.expose('decomposition', {
      type: DecompositionFault,
      nullable: true,
      description: 'Where in the graph the fault lies.',
    }),
    temporal: t.expose('temporal', {
      type: TemporalPattern,
      nullable: true,
      description: 'From the kind of error, and from earlier runs.',
    }),
    signature: t.expose('signature', { type: Signature, nullable: true, description: 'A structural pattern.' }),
    evidence: t.exposeStringList('evidence', { description: 'The reasons, in plain sentences.' }),
  }),
});
