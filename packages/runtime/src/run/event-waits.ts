import { type CommandOf, type Input, listenerKey, type RunState, waitOf } from '@reweave/engine';
import { inParts, isUnavailable } from '../store/index.ts';
import { dataOfEvent, listenFor, topicOf } from '../store/sent-events.ts';
import { storedFor } from '../values/redactor.ts';
import { lookUp, resolve } from '../values/references.ts';
import { sleep } from './clock.ts';
import type { RunServices } from './services.ts';

const RETRY_MS = 250;
/** An owner is told of each event, so this is only in case its sender died before it told. */
const LOOK_AGAIN_MS = 10_000;
const UNTAKEN_A_LOOK = 400;

type Awaited = Pick<CommandOf<'listen'>, 'name' | 'key'>;

interface Driver {
  state: RunState;
  isOpen: boolean;
  report(input: Input): void;
  crash(error: unknown): void;
  /** The run may now be ready for release. */
  reconsider(): void;
}

/** Finds the events that an owned run waits for, and leaves word to wake it for those that have not come. */
export class EventWaits {
  /** By topic, in their stored form. */
  readonly #awaited = new Map<string, Awaited>();
  readonly #unseen = new Set<string>();
  /** The nodes to wake after the next look. */
  readonly #due = new Set<string>();
  #isLooking = false;
  #cancelTimer?: () => void;

  constructor(
    private readonly services: RunServices,
    private readonly driver: Driver,
  ) {}

  /** Any event that the run has not seen will wake it. */
  get isIdle(): boolean {
    return !this.#isLooking;
  }

  listen({ name, key }: Awaited): void {
    const reveal = (text: string): string =>
      String(resolve(text, (reference) => lookUp(reference, this.services.settings)));
    const topic = topicOf(reveal(name), key && reveal(key));
    this.#awaited.set(topic, { name, key });
    this.hear(topic);
  }

  /** If the node waits for an event, it is woken only after a last look for that. Gives whether it does. */
  wakeAfterLook(nodeId: string): boolean {
    const node = this.driver.state.nodes.get(nodeId);
    const wait = node && waitOf(node);
    if (wait?.type !== 'event') return false;
    this.#due.add(nodeId);
    this.listen(wait);
    return true;
  }

  /** An event of this topic may have been sent. */
  hear(topic: string): void {
    if (!this.#awaited.has(topic)) return;
    this.#unseen.add(topic);
    if (!this.#isLooking) this.#lookAtAll().catch((error) => this.driver.crash(error));
  }

  stop(): void {
    this.#cancelTimer?.();
  }

  async #lookAtAll(): Promise<void> {
    const { clock } = this.services;
    this.#isLooking = true;
    while (this.#unseen.size > 0 && this.driver.isOpen) {
      const topics = [...this.#unseen];
      this.#unseen.clear();
      try {
        for (const part of inParts(topics)) await this.#look(part);
      } catch (error) {
        if (!isUnavailable(error)) throw error;
        for (const topic of topics) this.#unseen.add(topic);
        await sleep(clock, RETRY_MS);
      }
    }
    const due = [...this.#due];
    this.#due.clear();
    this.#isLooking = false;
    for (const nodeId of due) this.driver.report({ type: 'woke', nodeId });
    if (!this.driver.isOpen) return;
    if (this.#awaited.size > 0) this.#cancelTimer ??= clock.after(LOOK_AGAIN_MS, () => this.#lookAgain());
    this.driver.reconsider();
  }

  #lookAgain(): void {
    this.#cancelTimer = undefined;
    for (const topic of this.#awaited.keys()) {
      if (this.#waitFor(topic)) this.hear(topic);
      else this.#awaited.delete(topic);
    }
  }

  async #look(topics: string[]): Promise<void> {
    const { store, settings } = this.services;
    const { head, index, workflow } = this.driver.state;
    const wanted = topics.filter((topic) => this.#waitFor(topic));
    if (wanted.length === 0) return;
    const takenBefore = index.takenEvents.size;
    const limit = takenBefore + UNTAKEN_A_LOOK;
    const events = await listenFor(store.database, head.id, wanted, {
      workflow: workflow.name,
      since: head.startedAt,
      limit,
    });
    for (const { id, topic, nameTopic, at } of events) {
      const wait = index.takenEvents.has(id) ? undefined : (this.#waitFor(topic) ?? this.#waitFor(nameTopic));
      if (!wait) continue;
      const data = storedFor(workflow, await dataOfEvent(store.database, id), settings);
      this.driver.report({ type: 'signalled', id, ...wait, data, at });
    }
    if (events.length === limit && index.takenEvents.size > takenBefore)
      for (const topic of wanted) this.#unseen.add(topic);
  }

  #waitFor(topic: string): Awaited | undefined {
    const wait = this.#awaited.get(topic);
    return wait && this.driver.state.index.listeners.get(listenerKey(wait.name, wait.key))?.size ? wait : undefined;
  }
}
