import * as engine from '@reweave/engine';
import { ROLES, WAIT_KINDS } from '@reweave/runtime';
import { builder } from './builder.ts';

export function enumOf<const Values extends readonly string[]>(
  name: string,
  values: Values,
  description: string,
): PothosSchemaTypes.EnumRef<typeof builder.$inferSchemaTypes, Values[number]> {
  return builder.enumType(name, { values: values as readonly string[], description });
}

export const RunStatus = enumOf(
  'RunStatus',
  engine.RUN_STATUSES,
  '`VERIFYING`: only quality gates are in flight. `PAUSED`: nothing is running, and a person is asked. `WAITING`: it waits only for a time, an event, an outside worker or its turn. `FAILED` and `CANCELLED` come after compensation.',
);
export const NodeStatus = enumOf(
  'NodeStatus',
  engine.NODE_STATUSES,
  '`RETRYING`: it sits out a back-off. `WAITING`: it waits for a person, a time or an event. `COMPENSATED`: its side effect was undone.',
);
export const NodeOrigin = enumOf(
  'NodeOrigin',
  ['AUTHORED', 'ITEM', 'ROUND', 'CHILD', 'TURN', 'TOOL_CALL', 'REPAIR'],
  "`AUTHORED`: one of the workflow's own nodes. `CHILD`: a node of an inner graph or of another file. `TURN` and `TOOL_CALL`: of an agent. `REPAIR`: a helper that a repair added.",
);
export const SkipReason = enumOf(
  'SkipReason',
  ['CONDITION', 'NEEDS', 'REJECTED', 'DROPPED', 'FAILED'],
  '`CONDITION`: its `if` was false. `NEEDS`: what it needs was skipped. `DROPPED`: it is optional and was given up on, which alone degrades a run. `FAILED`: a tool call whose failure went back to its model.',
);
export const WaitKind = enumOf(
  'WaitKind',
  WAIT_KINDS,
  '`TIME`: a sleep, or the pause between rounds. `RETRY`: a back-off. `BREAKER`: a probe that succeeds, or a person.',
);
export const AttemptPurpose = enumOf('AttemptPurpose', engine.PURPOSES, 'What an attempt was made for.');
export const FailureKind = enumOf('FailureKind', engine.FAILURE_KINDS, 'What went wrong in one attempt.');
export const SystemFault = enumOf(
  'SystemFault',
  engine.SYSTEM_FAULTS,
  '`OMISSION`: no answer came. `CRASH`: an error came. `CRASH_RECOVERY`: it failed and came back. `BYZANTINE`: a wrong answer came.',
);
export const CognitiveFault = enumOf('CognitiveFault', engine.COGNITIVE_FAULTS, 'How a judgement went wrong.');
export const DecompositionFault = enumOf(
  'DecompositionFault',
  engine.DECOMPOSITION_FAULTS,
  '`EDGE`: an input is missing. `TOPOLOGY`: the shape cannot work. `META`: the plan as a whole is wrong.',
);
export const TemporalPattern = enumOf('TemporalPattern', engine.TEMPORAL_PATTERNS, 'How a fault behaves over time.');
export const Signature = enumOf(
  'Signature',
  engine.SIGNATURES,
  'The node is too big, lacks something, or fails in a different way on each approach.',
);
export const MutationType = enumOf('MutationType', engine.MUTATION_TYPES, "A kind of change to a run's graph.");
export const SagaType = enumOf(
  'SagaType',
  engine.SAGA_TYPES,
  'A mutation can be undone, cannot be, or leaves nothing to undo.',
);
export const WarningKind = enumOf(
  'WarningKind',
  engine.WARNING_KINDS,
  'The guard that had to act, a suspicion that reviewers did not confirm, a secret taken out of an output, or an option that a model ignored.',
);
export const SideEffectStatus = enumOf(
  'SideEffectStatus',
  ['RUNNING', 'DONE', 'UNKNOWN', 'UNDONE', 'STUCK'],
  '`UNKNOWN`: its action failed and may have done part of its work. `STUCK`: its undo keeps failing.',
);
export const BreakerScope = enumOf('BreakerScope', engine.BREAKER_SCOPES, 'The kind of thing that a breaker guards.');
export const BreakerState = enumOf(
  'BreakerState',
  engine.BREAKER_STATES,
  '`CLOSED` admits every attempt, `OPEN` none, and `HALF_OPEN` one probe.',
);
export const EscalationKind = enumOf('EscalationKind', engine.ESCALATION_KINDS, 'Why a person is asked.');
export const EscalationStatus = enumOf(
  'EscalationStatus',
  engine.ESCALATION_STATUSES,
  '`EXPIRED`: its deadline passed with no decision.',
);
export const Audience = enumOf(
  'Audience',
  engine.AUDIENCES,
  'Whom a problem is for. `SKILL_ACQUISITION`: no skill covers it. `INFRASTRUCTURE`: a systemic fault. `RESOURCE_MANAGEMENT`: a budget.',
);
export const ResolutionAction = enumOf('ResolutionAction', engine.RESOLUTION_ACTIONS, 'What a person can decide.');
export const DeadLetterCategory = enumOf(
  'DeadLetterCategory',
  engine.DEAD_LETTER_CATEGORIES,
  'What kind of work was dead-lettered.',
);
export const FailureMode = enumOf(
  'FailureMode',
  engine.FAILURE_MODES,
  'Why work was dead-lettered. `COMPILATION`: a template or patch could not be built. `SUBAGENT_LIMIT`: the graph hit its growth limit.',
);
export const Role = enumOf(
  'Role',
  ROLES,
  '`VIEWER` reads. `OPERATOR` also acts. `WORKER` only does tasks. `ADMIN` does all that, and manages tokens and reads the audit trail.',
);
