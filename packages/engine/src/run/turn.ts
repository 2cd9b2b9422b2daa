import type { Command } from './commands.ts';
import type { EventData, EventType, RunEvent } from './events.ts';
import { evolve } from './evolve.ts';
import type { Moment } from './inputs.ts';
import type { RunState, WarningKind } from './state.ts';

/** What one input leads to. The host stores the events, and only then carries out the commands. */
export interface Decided {
  events: RunEvent[];
  commands: Command[];
}

/** One decision in the making. Each event is applied as it is emitted, so later rules see what earlier ones did. */
export class Turn implements Decided {
  readonly events: RunEvent[] = [];
  readonly commands: Command[] = [];
  readonly state: RunState;
  readonly now: number;
  readonly random: number;
  readonly draining: boolean;

  constructor(state: RunState, { now, random, draining = false }: Moment) {
    this.state = state;
    this.now = now;
    this.random = random;
    this.draining = draining;
  }

  emit<T extends EventType>(type: T, data: EventData[T]): void {
    const event = { type, at: this.now, data };
    evolve(this.state, event);
    this.events.push(event as RunEvent);
  }

  order(command: Command): void {
    this.commands.push(command);
  }

  warn(kind: WarningKind, nodeId: string, message: string): void {
    const id = `${this.state.head.id}.w${this.state.warnings.size + 1}`;
    this.emit('WarningRaised', { warning: { id, at: this.now, kind, nodeId, message } });
  }
}
