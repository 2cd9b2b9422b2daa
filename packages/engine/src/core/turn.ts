import type { BreakerRef } from '../model/breaker.ts';
import type { Circumstances, Scores, Verdict } from '../model/diagnosis.ts';
import type { Failure, ModelFailure } from '../model/failure.ts';
import type { Renderer } from '../model/job.ts';
import type { Json } from '../model/json.ts';
import type { Approval } from '../model/records/escalation.ts';
import type { Reads } from '../model/records/prior.ts';
import type { WarningKind } from '../model/records/warning.ts';
import type { Command } from './commands.ts';
import type { EventData, EventType, RunEvent } from './events.ts';
import type { InputOf, Moment } from './inputs.ts';
import type { Instance } from './instance.ts';
import type { RunState } from './state.ts';

/** What one input leads to. The host stores the events, and only then carries out the commands. */
export interface Decided {
  events: RunEvent[];
  commands: Command[];
}

/** A failure as it is found, before healing has made anything of it. */
export interface Report {
  failure: Failure;
  circumstances?: Circumstances;
  /** An output that was rejected before it became the instance's candidate. */
  output?: Json;
  scores?: Scores;
  reads?: Reads;
  /** If it was reviewers who rejected it. */
  verdicts?: Verdict[];
}

/** What the lower layers need of those that they may not import. `decide.ts` supplies it. */
export interface Rules {
  evolve(state: RunState, event: RunEvent): void;

  // The kinds of step.
  /** Gives an instance its turn. */
  start(turn: Turn, node: Instance): void;

  // The saga.
  /** Has the side effects of these instances undone. */
  undo(turn: Turn, nodes: Instance[]): void;
  /** Has those of its side effects undone that another try would repeat, and says whether any is still in the way. */
  clearWay(turn: Turn, node: Instance): 'clear' | 'undoing' | 'blocked';
  /** Starts the next undo that is due. If the run is ending, it first has all undone that can be. */
  compensate(turn: Turn): void;

  // Healing.
  failed(turn: Turn, node: Instance, report: Report): void;
  /** It is about to be done, as its flight has given a good output. */
  passing(turn: Turn, node: Instance): void;
  /** It is done or skipped. */
  settled(turn: Turn, node: Instance, isSupplied: boolean): void;
  /** Its flight has ended with no result that a breaker could count. */
  released(turn: Turn, node: Instance): void;
  /** Splits it if it is too big to start as it is, and says whether it did. */
  splitAhead(turn: Turn, node: Instance): boolean;
  /** Whether it was dropped, and is now to be tried again. */
  takeBackDrop(turn: Turn, node: Instance): boolean;
  /** Goes on with its repair. */
  repair(turn: Turn, node: Instance): void;
  /** Whether its repair, or its start as a part, must wait for other steps to end. */
  holdsBack(state: RunState, node: Instance): boolean;
  /** The workflow's `output` cannot be formed. Says whether a node has been blamed for that. */
  blameForOutput(turn: Turn, failure: Failure): boolean;
  /** Why an output that has passed its gate should be reviewed all the same, if it should. */
  doubt(turn: Turn, node: Instance, output: Json | undefined, circumstances: Circumstances): string | undefined;
  audit(turn: Turn, node: Instance, doubt: string): void;
  /** Logs the switch of model that this call is, and gives that entry's id. */
  failover(turn: Turn, node: Instance, call: InputOf<'calling'>, left: ModelFailure): string;
  /** The breakers that must admit its next try. */
  breakers(state: RunState, node: Instance): BreakerRef[];
  askPerson(turn: Turn, node: Instance, question: PersonQuestion): void;
  /** Closes its escalation, if it has one. */
  stopAsking(turn: Turn, node: Instance, note: string): void;
  /** Fails the run. */
  abort(turn: Turn, message: string, failure: Failure): void;
}

export type PersonQuestion =
  | { type: 'approval'; approval: Approval; title?: string }
  | { type: 'answer'; question: string }
  | { type: 'budget'; limit: string }
  /** Its work must be redone, and what it did before cannot be undone. */
  | { type: 'repetition' };

/**
 * The events and commands of one call of `decide`, as they are gathered. Each event is applied as it is emitted, so later
 * rules see what earlier ones did. It is unrelated to an agent's turn, which is an `Instance`.
 */
export class Turn implements Decided {
  readonly events: RunEvent[] = [];
  readonly commands: Command[] = [];
  readonly state: RunState;
  readonly rules: Rules;
  readonly render: Renderer;
  readonly now: number;
  readonly random: number;
  readonly draining: boolean;
  readonly isIntercepted: Moment['isIntercepted'];

  constructor(state: RunState, { now, random, render, draining = false, isIntercepted }: Moment, rules: Rules) {
    this.state = state;
    this.rules = rules;
    this.render = render;
    this.now = now;
    this.random = random;
    this.draining = draining;
    this.isIntercepted = isIntercepted;
  }

  emit<T extends EventType>(type: T, data: EventData[T]): void {
    const event = { type, at: this.now, data } as RunEvent;
    this.rules.evolve(this.state, event);
    this.events.push(event);
  }

  order(command: Command): void {
    this.commands.push(command);
  }

  warn(kind: WarningKind, nodeId: string, message: string): void {
    const id = `${this.state.head.id}.w${this.state.warnings.size + 1}`;
    this.emit('WarningRaised', { warning: { id, at: this.now, kind, nodeId, message } });
  }
}
