import { type RunState, waitOf } from '@reweave/engine';
import { briefMs } from '../waiting/rest.ts';
import type { Clock } from './clock.ts';

/** Loading a run takes time in proportion to its size, so a larger one waits longer for news before it is released. */
const LINGER_MS_A_NODE = 10;

/** Decides whether a run in which nothing is running stays in memory a little longer, as it may soon go on. */
export class ReleaseDelay {
  #activeAt: number;
  #isHolding = false;
  #cancelTimer?: () => void;

  constructor(
    private readonly clock: Clock,
    private readonly state: RunState,
    /** Whether another run could use its place. */
    private readonly isCrowded: () => boolean,
    /** Called when it is time to ask again. */
    private readonly onOver: () => void,
  ) {
    this.#activeAt = clock.steady();
  }

  noteActivity(): void {
    this.#activeAt = this.clock.steady();
  }

  /** It reads every node, so an answer of yes stands until its time is over. */
  holds(): boolean {
    const { head, index } = this.state;
    if (index.counts.sleeping === 0 || head.heldBy) return false;
    if (this.#isHolding) return true;
    const holdMs = this.#holdMs();
    if (holdMs <= 0) return false;
    this.#isHolding = true;
    this.#cancelTimer = this.clock.after(holdMs, () => {
      this.#isHolding = false;
      this.onOver();
    });
    return true;
  }

  stop(): void {
    this.#cancelTimer?.();
  }

  #holdMs(): number {
    const { nodes, index, workflow } = this.state;
    const lingerMs = Math.min(briefMs(workflow), nodes.size * LINGER_MS_A_NODE);
    const withinMs = this.isCrowded() ? lingerMs : briefMs(workflow);
    const expectsNews = index.counts.tasks + index.counts.listening > 0;
    const now = this.clock.now();
    let holdMs = expectsNews ? this.#activeAt + lingerMs - this.clock.steady() : 0;
    for (const node of nodes.values()) {
      const leftMs = ((node.removed ? undefined : waitOf(node)?.until) ?? Infinity) - now;
      // One that is overdue is being ended.
      if (leftMs <= withinMs) holdMs = Math.max(holdMs, leftMs > 0 ? leftMs + 1 : lingerMs);
    }
    return holdMs;
  }
}
