import type { ReplyWatcher } from '../../providers/models.ts';
import { streamTextReader } from '../../providers/sdk/stream-text.ts';
import type { Redactor } from '../../values/redactor.ts';

export interface CallPlace {
  runId: string;
  nodeId: string;
  attempt: number;
  model: string;
}

/** What a model has written so far in one call. Its stream is read only if somebody asks. */
export class LiveText {
  readonly #readPiece = streamTextReader();
  #unread = '';
  #heldBack = '';
  #text = '';

  constructor(
    readonly place: CallPlace,
    private readonly redactor: Redactor,
  ) {}

  add(piece: string): void {
    this.#unread += piece;
  }

  /** With secrets masked, and less an ending that may be the start of one. It only ever grows. */
  read(): string {
    const fresh = this.#heldBack + this.#readPiece(this.#unread);
    const settled = this.redactor.settledLength(fresh);
    this.#unread = '';
    this.#heldBack = fresh.slice(settled);
    this.#text += this.redactor.text(fresh.slice(0, settled));
    return this.#text;
  }
}

interface Follower {
  runId: string;
  listener(text: LiveText): void;
}

/** The texts of the model calls that this process has in flight. None of it is stored. */
export class LiveTexts {
  readonly #open = new Set<LiveText>();
  readonly #followers = new Set<Follower>();

  open(place: CallPlace, redactor: Redactor): ReplyWatcher {
    const text = new LiveText(place, redactor);
    this.#open.add(text);
    return {
      add: (piece) => {
        text.add(piece);
        for (const { runId, listener } of this.#followers) if (runId === place.runId) listener(text);
      },
      end: () => void this.#open.delete(text),
    };
  }

  /** Tells of the run's texts in flight at once, and of each whenever it may have grown. Gives a function that stops this. */
  follow(runId: string, listener: Follower['listener']): () => void {
    const follower = { runId, listener };
    this.#followers.add(follower);
    for (const text of this.#open) if (text.place.runId === runId) listener(text);
    return () => void this.#followers.delete(follower);
  }
}
