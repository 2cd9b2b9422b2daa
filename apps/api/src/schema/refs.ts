import type { EscalationView, GraphMutationView, WarningView } from '@reweave/runtime';
import type { DeadLetterRecord, IncidentRecord, NodeRecord, RunRecord } from '../records.ts';
import { builder } from './builder.ts';

// The types that refer to each other. Each is implemented in its own file.
export const Run = builder.objectRef<RunRecord>('Run');
export const RunNode = builder.objectRef<NodeRecord>('RunNode');
export const GraphMutation = builder.objectRef<GraphMutationView>('GraphMutation');
export const Escalation = builder.objectRef<EscalationView>('Escalation');
export const Incident = builder.objectRef<IncidentRecord>('Incident');
export const Warning = builder.objectRef<WarningView>('Warning');
export const DeadLetter = builder.objectRef<DeadLetterRecord>('DeadLetter');
