import { type Instance, type RunState, takeTouched, waitOf } from '@reweave/engine';

export interface Timer {
  nodeId: string;
  until: number;
  /** Of two timers that end together, the step that came first goes first. */
  place: number;
}

const isBefore = (a: Timer, b: Timer): boolean => (a.until - b.until || a.place - b.place) < 0;

/** What a dry run waits for. It follows the records that events touch, so no look scans the run. */
export class Agenda {
  readonly #places = new Map<string, number>();
  readonly #timers = new Map<string, Timer>();
  /** The steps whose timer is more than a limit on the steps inside them. */
  readonly #sleepers = new Set<string>();
  /** In order from `#first` on. It may hold timers that have ended. */
  readonly #line: Timer[] = [];
  #first = 0;
  readonly #open = new Set<string>();

  constructor(private readonly state: RunState) {
    for (const node of state.nodes.values()) this.#note(node);
  }

  openEscalationIds(): string[] {
    this.#catchUp();
    return [...this.#open];
  }

  /** A person's deadline is none, and limits on inner steps count only while there is another timer. */
  nextTimer(): Timer | undefined {
    this.#catchUp();
    if (this.#sleepers.size === 0) return undefined;
    for (; ; this.#first++) {
      const timer = this.#line[this.#first];
      if (!timer || this.#timers.get(timer.nodeId) === timer) return timer;
    }
  }

  #catchUp(): void {
    const { nodes, escalations } = takeTouched(this.state);
    for (const node of nodes) this.#note(node);
    for (const { id, nodeId, status } of escalations) {
      if (status === 'OPEN') this.#open.add(id);
      else this.#open.delete(id);
      const node = this.state.nodes.get(nodeId);
      if (node) this.#note(node);
    }
  }

  #note(node: Instance): void {
    const nodeId = node.spec.id;
    const place = this.#places.get(nodeId) ?? this.#places.size;
    this.#places.set(nodeId, place);
    const wait = node.removed ? undefined : waitOf(node);
    const outwait = wait?.type === 'breaker' ? this.state.escalations.get(wait.escalationId)?.outwait : undefined;
    const until = wait?.until ?? (outwait?.takesDefault ? outwait.until : undefined);
    if (until === undefined || wait?.type === 'children') this.#sleepers.delete(nodeId);
    else this.#sleepers.add(nodeId);
    if (until === undefined) this.#timers.delete(nodeId);
    else if (until !== this.#timers.get(nodeId)?.until) this.#add({ nodeId, until, place });
  }

  #add(timer: Timer): void {
    this.#timers.set(timer.nodeId, timer);
    let [low, high] = [this.#first, this.#line.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (isBefore(timer, this.#line[middle] as Timer)) high = middle;
      else low = middle + 1;
    }
    this.#line.splice(low, 0, timer);
  }
}
