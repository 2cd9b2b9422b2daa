import { FAILURE_RULES, type Failure, type ModelFailure } from '@reweave/engine';
import type { Breakers } from '../../breakers/breakers.ts';
import type { HedgeLosses } from './hedge-losses.ts';
import { Leg, type LegResult } from './leg.ts';
import type { ChainAnswer, Route } from './route.ts';
import type { Slots } from './slots.ts';

/** What the walks of one chain share. */
export interface ChainContext {
  breakers: Pick<Breakers, 'admit'>;
  hedgeLosses: HedgeLosses;
  slotsOf(route: Route<unknown>): Slots;
}

const SLOW: Failure = { kind: 'TIMEOUT', message: 'Nothing came within the hedge time.' };
const KEEPS_LOSING: Failure = { kind: 'TIMEOUT', message: 'It has been slow to answer, so it is tried later.' };

/** One pass along a chain. The next route starts whenever every call in flight, if there is any, is overdue. */
export class Walk<Value> {
  answer?: ChainAnswer<Value>;
  /** By model, in the order in which they failed or were passed over. */
  readonly failures = new Map<string, Failure>();
  readonly #chain: ChainContext;
  readonly #ahead: Route<Value>[];
  #inFlight: Leg<Value>[] = [];
  /** Routes that were passed over for another's probe, and come back when it ends. */
  #awaitedProbes = 0;
  /** Routes that were passed over for their pace, each with the model that it has yet to take over from. */
  readonly #held = new Map<Route<Value>, ModelFailure | undefined>();
  #isInLine = false;
  #after?: ModelFailure;
  #mayHedge = true;
  readonly #closed = new AbortController();
  #finish = (): void => {};

  constructor(routes: Route<Value>[], chain: ChainContext) {
    const losers = routes.filter(({ model }) => chain.hedgeLosses.keepsLosing(model));
    this.#chain = chain;
    this.#ahead = [...routes.filter((route) => !losers.includes(route)), ...losers];
    if (routes[0] && routes[0] !== this.#ahead[0]) this.#after = { model: routes[0].model, failure: KEEPS_LOSING };
  }

  /** Resolves once every call that it made has ended. */
  run(): Promise<void> {
    return new Promise((resolve) => {
      this.#finish = resolve;
      this.#advance();
    });
  }

  /** Starts no more calls, and ends those in flight. */
  stop(reason?: unknown): void {
    this.#closed.abort();
    for (const leg of this.#inFlight) leg.stop(reason);
  }

  #advance(): void {
    if (!this.#inFlight.every((leg) => leg.isOverdue && this.#mayHedge)) return;
    const route = this.#closed.signal.aborted ? undefined : this.#ahead.shift();
    if (route) void this.#start(route);
    else if (this.#held.size > 0 && !this.#closed.signal.aborted) void this.#awaitFirstTurn();
    else if (this.#inFlight.length === 0 && this.#awaitedProbes === 0 && !this.#isInLine) this.#finish();
  }

  async #start(route: Route<Value>): Promise<void> {
    const leg = new Leg(route, this.#chain.slotsOf(route), () => {
      this.#after = { model: route.model, failure: SLOW };
      this.#advance();
    });
    this.#inFlight.push(leg);
    const after = this.#after?.model === route.model ? undefined : this.#after;
    const result = await leg.run(this.#chain.breakers, after);
    if ('held' in result) {
      this.#held.set(route, result.held.wasSent ? undefined : after);
      this.#after = { model: route.model, failure: result.held.failure };
    } else this.#take(leg, result);
    this.#inFlight = this.#inFlight.filter((other) => other !== leg);
    this.#advance();
  }

  #take(leg: Leg<Value>, result: Exclude<LegResult<Value>, { held: unknown }>): void {
    const { model } = leg.route;
    const position = this.#inFlight.indexOf(leg);
    if ('ended' in result || this.answer) return;
    if ('value' in result) {
      this.answer = { value: result.value, model };
      this.#chain.hedgeLosses.won(model);
      for (const loser of this.#inFlight.slice(0, position)) this.#chain.hedgeLosses.lost(loser.route.model);
      this.stop();
      return;
    }
    const failure = 'refusal' in result ? result.refusal : result.failure;
    if (failure.kind === 'BUDGET_EXCEEDED' && this.#inFlight.length > 1) {
      // A budget that cannot bear two calls at once may still bear one after the other.
      this.#mayHedge = false;
      this.#ahead.unshift(leg.route);
      return;
    }
    this.failures.set(model, failure);
    this.#after = { model, failure };
    if ('refusal' in result && result.probeEnded)
      void this.#returnAfter(result.probeEnded(this.#closed.signal), leg.route);
    if (FAILURE_RULES[failure.kind].nextModel) return;
    // An earlier model that is only slow may still answer, but no stand-in for this one may.
    this.#closed.abort();
    for (const later of this.#inFlight.slice(position + 1)) later.stop();
  }

  /** With no other route left, it stands in the line of each that is held, and goes on with the first to have a turn. */
  async #awaitFirstTurn(): Promise<void> {
    if (this.#isInLine) return;
    this.#isInLine = true;
    const served = new AbortController();
    const leave = (): void => served.abort();
    this.#closed.signal.addEventListener('abort', leave);
    const turns = [...this.#held.keys()].map(async (route) => {
      await route.awaitTurn?.(served.signal);
      return route;
    });
    const route = await Promise.race(turns);
    leave();
    this.#closed.signal.removeEventListener('abort', leave);
    this.#isInLine = false;
    this.#after = this.#held.get(route);
    this.#held.delete(route);
    this.#ahead.unshift(route);
    this.#advance();
  }

  async #returnAfter(probeEnded: Promise<void>, route: Route<Value>): Promise<void> {
    this.#awaitedProbes += 1;
    await probeEnded;
    this.#awaitedProbes -= 1;
    this.#ahead.push(route);
    this.#advance();
  }
}
