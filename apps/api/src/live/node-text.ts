import { type AttemptView, LiveText, type Row, shown } from '@reweave/runtime';
import type { Context } from '../context.ts';
import { followEvents } from './events.ts';
import { Mailbox, readFrom } from './mailbox.ts';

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
type Verdict = { type: string; nodeId: string; attempt?: number };

const VERDICTS = new Set(['ModelAnswered', 'NodeFailed', 'WorkDiscarded', 'NodeCompleted']);

/** What one subscriber has been told of the calls that may still go on, or be withdrawn. */
class Telling {
  readonly #told = new Map<string, Map<number, string>>();

  constructor(
    private readonly loaders: Context['loaders'],
    private readonly runId: string,
  ) {}

  *grown(call: Call, text: string): Generator<NodeText> {
    const told = this.#told.get(call.nodeId) ?? new Map<number, string>();
    const before = told.get(call.attempt) ?? '';
    if (text === before) return;
    this.#told.set(call.nodeId, told.set(call.attempt, text));
    const goesOn = text.startsWith(before);
    if (!goesOn) yield { ...call, kind: 'WITHDRAWN', text: '' };
    yield { ...call, kind: 'TEXT', text: goesOn ? text.slice(before.length) : text };
  }

  async *judged({ type, nodeId, attempt: ended }: Verdict): AsyncGenerator<NodeText> {
    if (type === 'NodeCompleted') return void this.#told.delete(nodeId);
    if (ended === undefined && !this.#told.has(nodeId)) return;
    const node = await this.loaders.node.load({ runId: this.runId, id: nodeId });
    for (const attempt of node?.attempts ?? []) yield* this.#newsOf(nodeId, attempt, attempt.number === ended);
  }

  async *#newsOf(nodeId: string, attempt: AttemptView, hasEnded: boolean): AsyncGenerator<NodeText> {
    const { number, model, purpose, failure, abandoned } = attempt;
    if (!model || purpose !== 'ACTION') return;
    const call = { nodeId, attempt: number, model };
    if (failure || abandoned) {
      if (this.#told.get(nodeId)?.delete(number)) yield { ...call, kind: 'WITHDRAWN', text: '' };
    } else if (hasEnded) {
      const exchanges = await this.loaders.exchanges.load({ runId: this.runId, nodeId });
      const text = exchanges.find((exchange) => exchange.attempt === number)?.received?.text;
      if (typeof text === 'string') yield* this.grown(call, shown(text));
      yield { ...call, kind: 'DONE', text: '' };
    }
  }
}

function verdictOf({ type, data }: Row.Event): Verdict | undefined {
  if (!VERDICTS.has(type)) return undefined;
  const { nodeId, attempt } = JSON.parse(data);
  return { type, nodeId, attempt: type === 'ModelAnswered' ? attempt : undefined };
}

/**
 * Pieces come from this process's own calls. How a call ended comes from the log, along with any text that has not been
 * sent, so a call that another process made is told whole at its end.
 */
export function followText(
  context: Context,
  { id: runId, seq }: { id: string; seq: number },
  nodeId: string,
): AsyncIterableIterator<NodeText> {
  const isInside = (id: string): boolean => id.startsWith(nodeId) && /^$|^[[/]/.test(id.slice(nodeId.length));
  const events = followEvents(context, runId, seq);
  const news = new Mailbox<LiveText | Verdict | { error: unknown }>(context.onOverflow, () => {
    unfollow();
    void events.return?.();
  });
  const unfollow = context.runtime.texts.follow(runId, (text) => {
    if (isInside(text.place.nodeId)) news.put(`${text.place.attempt} ${text.place.nodeId}`, text);
  });

  async function watchLog(): Promise<void> {
    for await (const event of events) {
      const verdict = verdictOf(event);
      if (verdict && isInside(verdict.nodeId)) news.put(String(event.seq), verdict);
    }
  }
  watchLog().catch((error) => news.put('error', { error }));

  async function* tell(): AsyncGenerator<NodeText, undefined> {
    const telling = new Telling(context.loaders, runId);
    for await (const item of news) {
      if ('error' in item) throw item.error;
      yield* item instanceof LiveText ? telling.grown(item.place, item.read()) : telling.judged(item);
    }
  }
  return readFrom(news, tell());
}
