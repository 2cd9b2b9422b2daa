import { definitionIdOf, evolve, flightOf, type Job, type RunEvent, type RunState, rebuild } from '@reweave/engine';

/** The places in the log between which a piece of work was tried. */
export interface Span {
  firstStart: number;
  lastStart: number;
  end?: number;
}

/** Names a piece of work within a run. A key alone does not, as a replay may keep one that another item made. */
export const workOf = (nodeId: string, key: string): string => `${nodeId}${key.slice(key.lastIndexOf('#'))}`;

/** What is known to be stored of one run, built from its events alone. Work goes by `workOf`. */
export class RunRecord {
  state: RunState;
  readonly events: RunEvent[] = [];
  readonly hashes: string[] = [];
  readonly spans = new Map<string, Span>();
  /** When each undo that has not ended was first ordered. */
  readonly orderedUndos = new Map<string, number>();
  /** When a person last let each effect stand. */
  readonly waivers = new Map<string, number>();
  /** The tries whose intent was synced to disk. */
  readonly synced = new Set<string>();
  /** The side effects that have really happened, and have not been undone. */
  readonly effects = new Map<string, { job: Job; at: number }>();
  readonly undosBegun = new Set<string>();
  readonly #flying = new Map<string, Span>();
  modelCalls = 0;
  owner: { ownerId: string | null; fence: number };
  wasTakenOver = false;
  /** The work whose action is known to have finished, though its check may not have. */
  readonly finished = new Set<string>();
  /** The turns and tool calls that have ended, and that no correction has made void since. */
  readonly spoken = new Set<string>();
  /** The nodes as written about which a person has decided something. */
  readonly decided = new Set<string>();
  /** It has been restored, and no person has turned to it since. */
  isUnattended = false;
  /** A person ended it after a restore, with nothing undone. */
  wasLeftAsItIs = false;

  constructor(readonly name: string) {}

  copy(): RunRecord {
    const copy = new RunRecord(this.name);
    for (const [place, { type, at, data }] of this.events.entries())
      copy.append({ type, at, data: JSON.stringify(data), hash: this.hashes[place] }, false);
    const { synced, effects, undosBegun, modelCalls, owner, wasTakenOver } = this;
    return Object.assign(copy, structuredClone({ synced, effects, undosBegun, modelCalls, owner, wasTakenOver }));
  }

  append({ type, at, data, hash }, isSynced: boolean): void {
    const event = { type, at, data: JSON.parse(data) };
    const seq = this.events.push({ type, at, data: JSON.parse(data) });
    this.hashes.push(hash);
    const heldBy = this.state?.head.heldBy;
    if (this.state) evolve(this.state, event);
    else this.state = rebuild([event]);
    const { nodeId, key, effects, stuck } = event.data;
    const node = this.state.nodes.get(nodeId);
    if (type === 'NodeStarted') this.#started(node, seq, isSynced);
    if (type === 'NodeCompleted' || type === 'OutputProduced') this.finished.add(`${nodeId}#${node.generation}`);
    if ((type === 'NodeCompleted' || type === 'NodeSkipped') && node.place) this.spoken.add(nodeId);
    if (type === 'NodeInvalidated' || type === 'NodeBlamed') this.spoken.delete(nodeId);
    if (type === 'ChildrenRemoved')
      for (const id of this.spoken) if (this.state.nodes.get(id).removed) this.spoken.delete(id);
    if (type === 'EscalationClosed' && event.data.resolution.action) {
      this.decided.add(definitionIdOf(this.state.escalations.get(event.data.id).nodeId));
      this.wasLeftAsItIs ||= event.data.id === heldBy && event.data.resolution.action === 'SKIP';
    }
    const works = effects?.map((effect) => workOf(effect.nodeId, effect.key));
    if (type === 'EffectsWaived') for (const work of works) this.waivers.set(work, seq);
    if (type === 'UndosOrdered')
      for (const work of works) this.orderedUndos.set(work, this.orderedUndos.get(work) ?? seq);
    if (type === 'UndoFinished' || stuck) this.orderedUndos.delete(workOf(nodeId, key));
    if (node && !flightOf(node) && !node.unwanted && this.#flying.has(nodeId)) {
      this.#flying.get(nodeId).end = seq;
      this.#flying.delete(nodeId);
    }
  }

  #started({ spec, generation, tries }, seq: number, isSynced: boolean): void {
    const key = `${spec.id}#${generation}`;
    const span = { firstStart: this.spans.get(key)?.firstStart ?? seq, lastStart: seq };
    this.spans.set(key, span);
    this.#flying.set(spec.id, span);
    if (isSynced) this.synced.add(`${key} ${tries}`);
  }
}
