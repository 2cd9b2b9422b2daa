import type { Failure, ModelFailure } from '@reweave/engine';

export interface RouteContext {
  /** Aborted when the answer is no longer wanted. The call must then end promptly. */
  signal: AbortSignal;
  /** To be called as data of the reply comes, which keep-alives are not. A call that has been heard from is not hedged. */
  heard(): void;
  /** Stops the hedge clock during a wait that is not the provider's doing. */
  offTheClock<T>(wait: Promise<T>): Promise<T>;
  /** The model that failed, was passed over, or is being hedged. */
  after?: ModelFailure;
}

/** One way to get an answer. */
export interface Route<Value> {
  /** `provider/model`, which names its two breakers. */
  model: string;
  /** What it throws is read by `classifyProviderError`. */
  call(context: RouteContext): Promise<Value>;
  /** After this long with nothing heard, the next route starts beside it. By default it never does. */
  hedgeMs?: number | false;
  /** Calls in flight to its provider, over all walks of this chain. By default there is no bound. */
  concurrency?: number;
  /** Whose call it is. Workflows take turns for the provider's slots. */
  workflow?: string;
  /** For a route that can be `Held`: waits until its next call may be made, or the signal is aborted. */
  awaitTurn?(signal: AbortSignal): Promise<void>;
}

/** Thrown by a call that has to wait for its model's pace. That counts against no breaker, and does not end the try. */
export class Held extends Error {
  constructor(
    readonly failure: Failure,
    /** The model refused it, as against its having had no turn. */
    readonly wasSent: boolean,
  ) {
    super(failure.message);
  }
}

export interface ChainAnswer<Value> {
  value: Value;
  model: string;
}

/** The reason of the signal of a call whose answer is not needed, as another came first. */
export const ABANDONED = new DOMException('Another model ended the walk first.', 'AbortError');
