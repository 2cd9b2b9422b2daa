import { type HeaderFields, quotasOf } from './headers.ts';
import type { PaceTicket } from './learned-pace.ts';
import type { RouteLine } from './route-line.ts';

/** A call that is refused this often while others pass is refused for a reason of its own. */
const MOST_REFUSALS = 8;

/** One call of a route, through its waits and its refusals. Each `start` that succeeds is ended by `passed` or `refused`. */
export class RouteCall {
  /** Called once it has passed, or has been refused for good. */
  onSettled?: () => void;
  isWaiting = false;
  #ticket?: PaceTicket;
  #refusals = 0;

  constructor(
    private readonly line: RouteLine,
    private readonly workflow: string,
  ) {}

  /** Waits for a turn, and keeps it for the next `start`. */
  async wait(signal: AbortSignal): Promise<void> {
    this.isWaiting = true;
    this.#ticket ??= await this.line.turn(this.workflow, Infinity, signal);
    this.isWaiting = false;
  }

  /** Resolves with whether the call may be made now. It may not if the signal is aborted, or its turn is further off than this. */
  async start(withinMs: number, signal: AbortSignal): Promise<boolean> {
    while (!this.#ticket || !this.line.confirm(this.#ticket, this.workflow)) {
      this.#ticket = await this.line.turn(this.workflow, withinMs, signal);
      if (!this.#ticket) return false;
    }
    return true;
  }

  /** Gives up the turn that it holds, if any, for a call that was not made. */
  release(): void {
    const ticket = this.#take();
    if (ticket) this.line.unused(ticket);
  }

  /** It was not refused. The headers are those of a good answer. */
  passed(headers?: HeaderFields): void {
    const ticket = this.#take();
    if (ticket) this.line.passed(ticket, this.workflow, headers && quotasOf(headers));
    this.onSettled?.();
  }

  /** Gives whether to make the call again at its next turn. If not, pacing does not help, and the refusal is a failure. */
  refused(waitMs: number | undefined): boolean {
    const ticket = this.#take();
    if (!ticket) return false;
    // The first call after a wait only asks whether the route is open again.
    if (ticket.place > 0) this.#refusals += 1;
    const goesOn = this.line.refused(ticket, this.workflow, waitMs) && this.#refusals <= MOST_REFUSALS;
    if (!goesOn) this.onSettled?.();
    return goesOn;
  }

  #take(): PaceTicket | undefined {
    const ticket = this.#ticket;
    this.#ticket = undefined;
    return ticket;
  }
}
