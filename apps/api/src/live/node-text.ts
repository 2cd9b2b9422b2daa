import { type AttemptView, LiveText, type Row, shown } from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { followEvents } from './events.ts';
import { closingWith, SubscriberQueue } from './subscriber-queue.ts';

export const TEXT_KINDS = ['TEXT', 'DONE', 'WITHDRAWN'] as const;

export interface NodeText {
  kind: (typeof TEXT_KINDS)[number];
  nodeId: string;
  attempt: number;
  model: string;
  text: string;
}

type Call = Pick<NodeText, 'nodeId' | 'attempt' | 'model'>;
/** An event after which a node's attempts are read. `attempt` is a call that has ended. */
type NodeEvent = { type: string; nodeId: string; attempt?: number };

const NODE_EVENTS = new Set(['ModelAnswered', 'NodeFailed', 'WorkDiscarded', 'NodeCompleted']);

/** What one subscriber has been sent of the calls that may still go on, or be withdrawn. */
class SentTexts {
  readonly #sent = new Map<string, Map<number, string>>();

  constructor(
    private readonly loaders: ApiContext['loaders'],
    private readonly runId: string,
  ) {}

  *onText(call: Call, text: string): Generator<NodeText> {
    const sent = this.#sent.get(call.nodeId) ?? new Map<number, string>();
    const before = sent.get(call.attempt) ?? '';
    if (text === before) return;
    this.#sent.set(call.nodeId, sent.set(call.attempt, text));
    const goesOn = text.startsWith(before);
    if (!goesOn) yield { ...call, kind: 'WITHDRAWN', text: '' };
    yield { ...call, kind: 'TEXT', text: goesOn ? text.slice(before.length) : text };
  }

  async *onEvent({ type, nodeId, attempt: ended }: NodeEvent): AsyncGenerator<NodeText> {
    if (type === 'NodeCompleted') return void this.#sent.delete(nodeId);
    if (ended === undefined && !this.#sent.has(nodeId)) return;
    const node = await this.loaders.node.load({ runId: this.runId, id: nodeId });
    for (const attempt of node?.attempts ?? []) yield* this.#messagesOf(nodeId, attempt, attempt.number === ended);
  }

  async *#messagesOf(nodeId: string, attempt: AttemptView, hasEnded: boolean): AsyncGenerator<NodeText> {
    const { number, model, purpose, failure, abandoned } = attempt;
    if (!model || purpose !== 'ACTION') return;
    const call = { nodeId, attempt: number, model };
    if (failure || abandoned) {
      if (this.#sent.get(nodeId)?.delete(number)) yield { ...call, kind: 'WITHDRAWN', text: '' };
    } else if (hasEnded) {
      const exchanges = await this.loaders.exchanges.load({ runId: this.runId, nodeId });
      const text = exchanges.find((exchange) => exchange.attempt === number)?.received?.text;
      if (typeof text === 'string') yield* this.onText(call, shown(text));
      yield { ...call, kind: 'DONE', text: '' };
    }
  }
}

function nodeEventOf({ type, data }: Row.Event): NodeEvent | undefined {
  if (!NODE_EVENTS.has(type)) return undefined;
  const { nodeId, attempt } = JSON.parse(data);
  return { type, nodeId, attempt: type === 'ModelAnswered' ? attempt : undefined };
}

/**
 * Pieces come from this process's own calls. How a call ended comes from the log, along with any text that has not been
 * sent, so a call that another process made is sent whole at its end.
 */
export function followText(
  context: ApiContext,
  { id: runId, seq }: { id: string; seq: number },
  nodeId: string,
): AsyncIterableIterator<NodeText> {
  const isInside = (id: string): boolean => id.startsWith(nodeId) && /^$|^[[/]/.test(id.slice(nodeId.length));
  const events = followEvents(context, runId, seq);
  const updates = new SubscriberQueue<LiveText | NodeEvent | { error: unknown }>(context.onOverflow, () => {
    unfollow();
    void events.return?.();
  });
  const unfollow = context.runtime.texts.follow(runId, (text) => {
    if (isInside(text.place.nodeId)) updates.put(`${text.place.attempt} ${text.place.nodeId}`, text);
  });

  async function watchLog(): Promise<void> {
    for await (const event of events) {
      const nodeEvent = nodeEventOf(event);
      if (nodeEvent && isInside(nodeEvent.nodeId)) updates.put(String(event.seq), nodeEvent);
    }
  }
  watchLog().catch((error) => updates.put('error', { error }));

  async function* messages(): AsyncGenerator<NodeText, undefined> {
    const texts = new SentTexts(context.loaders, runId);
    for await (const item of updates) {
      if ('error' in item) throw item.error;
      yield* item instanceof LiveText ? texts.onText(item.place, item.read()) : texts.onEvent(item);
    }
  }
  return closingWith(updates, messages());
}
