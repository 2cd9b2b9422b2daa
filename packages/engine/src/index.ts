export * from './advise/diagnose.ts';
export { type Impact, impactOfOutputs } from './advise/impact.ts';
export type { Question } from './advise/question.ts';
export { type Forecast, planReplay } from './advise/replay.ts';
export { priorsForRerun, withLaterEffects } from './advise/rerun.ts';
export { admissionOf } from './core/budget.ts';
export * from './core/commands.ts';
export { isAgent } from './core/conversation.ts';
export * from './core/events.ts';
export { definitionOf, isDone, lineOf } from './core/graph.ts';
export * from './core/inputs.ts';
export * from './core/instance.ts';
export { jobOf, plainJobOf } from './core/job.ts';
export {
  type Flight,
  flightOf,
  NODE_STATUSES,
  type NodeStatus,
  nodeStatusOf,
  type Phase,
  type Resume,
  resumeOf,
  retryAtOf,
  type SkipReason,
  type Wait,
  waitOf,
} from './core/phase.ts';
export { recordsOf, restore, takeTouched } from './core/records.ts';
export { listenerKey } from './core/run-index.ts';
export { nextWakeAt } from './core/scheduler.ts';
export * from './core/state.ts';
export type { Decided } from './core/turn.ts';
export { begin, decide, evolve, holdRestoredRun, rebuild } from './decide.ts';
export * from './healing/breakers/circuit.ts';
export { breakersOf, modelBreakersOf, nodeBreaker, skillBreaker, versionOf } from './healing/breakers/path.ts';
export * from './healing/breakers/refusal.ts';
export { CONFIDENT_ABOVE, confidenceOf, isConfident } from './healing/diagnosis/confidence.ts';
export { choose } from './healing/escalations/choose.ts';
export { rejectionEndsRun } from './healing/escalations/questions.ts';
export { previewPatch } from './healing/escalations/resolve.ts';
export { type Revision, revisionOf } from './healing/escalations/revision.ts';
export { subjectsAround } from './healing/ladder/trials.ts';
export { startsWithIsoDay } from './iso-day.ts';
export * from './model/action.ts';
export { type HealingAdvice, healingAdvice } from './model/advice.ts';
export * from './model/agent.ts';
export * from './model/approval.ts';
export * from './model/breaker.ts';
export * from './model/chain-failure.ts';
export * from './model/diagnosis.ts';
export * from './model/equal.ts';
export * from './model/errors.ts';
export * from './model/failure.ts';
export * from './model/file.ts';
export * from './model/fingerprint.ts';
export * from './model/ids.ts';
export * from './model/job.ts';
export * from './model/json.ts';
export * from './model/lazy-fields.ts';
export { callsModels, isRepeatable, isUndoable, leavesEffect } from './model/method.ts';
export * from './model/records/approvers.ts';
export * from './model/records/attempt.ts';
export type { Climb } from './model/records/climb.ts';
export * from './model/records/dead-letter.ts';
export * from './model/records/effect.ts';
export * from './model/records/escalation.ts';
export { type Lesson, lessonsFrom, type Trial, type TrialResult } from './model/records/lesson.ts';
export * from './model/records/mutation.ts';
export * from './model/records/patch.ts';
export * from './model/records/prior.ts';
export * from './model/records/repair.ts';
export * from './model/records/warning.ts';
export * from './model/transcript.ts';
export { findCycle, inOrder, reach } from './model/traverse.ts';
export * from './model/trigger.ts';
export { named } from './model/words.ts';
export * from './model/workflow.ts';
export { effectReports } from './saga/report.ts';
export { rejectionOf } from './steps/gate.ts';
