// All that the package exports. Each name is promised for good.
export {
  type Diagnosis,
  diagnose,
  type Failure,
  type FileValue,
  type Json,
  type Prescription,
  type Question,
  ReweaveError,
} from '@reweave/engine';
export {
  type CallContext,
  CircuitBreaker,
  type CircuitBreakerOptions,
  CircuitBreakerRegistry,
  classifyProviderError,
  type DeadLetterEntry,
  type EscalationView as Escalation,
  FallbackChainExhaustedError,
  type Llm,
  type LlmRequest,
  type NodeDefinition,
  ProviderFallbackChain,
  type ReplayJob,
  type Route,
  type RunView as Run,
  type SkillDefinition,
  type StepContext,
  type TriggerView as Trigger,
  type WorkflowDefinition,
} from '@reweave/runtime';
export type { Client, ClientOptions } from './client/client.ts';
export { createClient } from './client/create-client.ts';
export { createRuntime } from './library/create-runtime.ts';
export { defineWorkflow } from './library/define-workflow.ts';
export type { Runtime, RuntimeOptions } from './library/runtime.ts';
