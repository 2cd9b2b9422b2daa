import type { CallSize, Failure, Json, JsonObject, ModelFailure, Usage } from '@reweave/engine';
import type { Redactor } from '../values/redactor.ts';

/** Puts model calls on a run's record. Every call that a provider sees is one `calling` and one `called`. */
export interface CallRecorder {
  /**
   * Resolves with the attempt's number once it is stored, or with nothing if the call must not be made: the budget is
   * spent, or the answer is no longer wanted. `after` is the model that failed, was passed over, or is being hedged.
   */
  calling(call: ModelCall, signal?: AbortSignal): Promise<number | undefined>;
  called(
    attempt: number,
    result: { usage?: Usage; failure?: Failure; abandoned?: boolean; received?: JsonObject },
  ): void;
}

export interface ModelCall {
  model: string;
  prompt: string;
  /** Reserved under a budget. The call waits, until the signal ends it, for others whose reservations are in its way. */
  size?: CallSize;
  /** The rest of the request, for people to read: the system prompt and the options. */
  sent?: JsonObject;
  after?: ModelFailure;
}

export interface ModelRequest {
  /** The fallback chain, as `provider/model`. */
  models: string[];
  /** Rendered. */
  prompt: string;
  system?: string;
  maxTokens?: number;
  temperature?: number;
  /** Sent as structured output to the models that take it. The prompt should state it too, for those that do not. */
  schema?: Json;
}

/** The text that a model reads. */
export function inputOf({ system = '', prompt }: ModelRequest): string {
  return system + prompt;
}

export interface ModelCaller {
  signal: AbortSignal;
  recorder: CallRecorder;
  /** Knows the prompt's secrets. A provider's error can echo them, and a breaker keeps that error. */
  redactor?: Redactor;
}

export type ModelReply = { text: string; model: string } | { failure: Failure };

export interface Models {
  /**
   * One walk of a fallback chain, with breakers and hedging. It never rejects, and every call has been reported to the
   * recorder by the time it resolves. A failure is the engine's `chainFailure`; `BUDGET_EXCEEDED` if the recorder
   * refused a call and none answered; or a `TIMEOUT` that counts against nothing if the signal ended it.
   */
  ask(request: ModelRequest, caller: ModelCaller): Promise<ModelReply>;
}
