import type {
  CallSize,
  Failure,
  FileValue,
  Json,
  JsonObject,
  ModelFailure,
  ModelTurn,
  ToolSpec,
  TranscriptEntry,
  Usage,
} from '@reweave/engine';
import type { Redactor } from '../values/redactor.ts';

/** Puts model calls on a run's record. Every call that a provider sees is one `calling` and one `called`. */
export interface CallRecorder {
  /**
   * Resolves with the attempt's number once it is stored, or with nothing if the call must not be made: the budget is
   * spent, or the answer is no longer wanted. `after` is the model that failed, was passed over, or is being hedged.
   */
  calling(call: ModelCall, signal?: AbortSignal): Promise<number | undefined>;
  /** `ignored` has a sentence for each option that the model did not take. */
  called(
    attempt: number,
    result: { usage?: Usage; failure?: Failure; abandoned?: boolean; received?: JsonObject; ignored?: string[] },
  ): void;
}

export interface ModelCall {
  model: string;
  /** In an agent's later turns: only what has come since the model's last reply. */
  prompt: string;
  /** Reserved under a budget. The call waits, until the signal ends it, for others whose reservations are in its way. */
  size?: CallSize;
  /** The rest of the request, for people to read: the system prompt and the options. */
  sent?: JsonObject;
  after?: ModelFailure;
}

export type Message = { role: 'system' | 'user' | 'assistant'; content: string };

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
  /** What was said before the prompt. */
  messages?: Message[];
  /** Images and PDFs that go with the prompt. A model that cannot take them is passed over. */
  files?: FileValue[];
  /** Under any names: one that providers refuse is respelled for them, and back in the reply's calls. */
  tools?: ToolSpec[];
  /** What has happened since the prompt. An image or a PDF in a result is shown to the models that can take it. */
  transcript?: TranscriptEntry[];
  /** By the provider's name in the settings. */
  options?: Record<string, JsonObject>;
}

/** Is given the body of one call's reply, piece by piece. */
export interface ReplyWatcher {
  add(piece: string): void;
  end(): void;
}

export interface ModelCaller {
  signal: AbortSignal;
  recorder: CallRecorder;
  /** Knows the prompt's secrets. A provider's error can echo them, and a breaker keeps that error. */
  redactor?: Redactor;
  /** The workflow whose call it is. Those that wait for one model take turns. */
  workflow?: string;
  /** Is given each wait for a model's pace, which is not the caller's own time. */
  offTheClock?<T>(wait: Promise<T>): Promise<T>;
  watch?(attempt: number, model: string): ReplyWatcher | undefined;
  /** Both reject for a file that the run does not hold. `held` gives its true type and size. */
  files?: { held(claim: FileValue): Promise<FileValue>; read(file: FileValue): Promise<Buffer> };
}

/** A turn has text, calls, or both. It has calls only if the request had `tools`, and their ids differ. */
export type ModelReply = ModelTurn | { failure: Failure };

export interface Models {
  /**
   * One walk of a fallback chain, with breakers and hedging. It never rejects, and every call has been reported to the
   * recorder by the time it resolves. A failure is the engine's `chainFailure`; `BUDGET_EXCEEDED` if the recorder
   * refused a call and none answered; or a `TIMEOUT` that counts against nothing if the signal ended it.
   */
  ask(request: ModelRequest, caller: ModelCaller): Promise<ModelReply>;
}
