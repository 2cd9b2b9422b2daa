import type { DeadLetter } from '../dead-letters/dead-letter.ts';
import type { Scores } from '../diagnosis/diagnosis.ts';
import type { Workflow } from '../graph/workflow.ts';
import type { Json } from '../json.ts';

/** A result that a replay takes over from the run that it replays. */
export interface Reused {
  nodeId: string;
  output: Json;
  scores?: Scores;
}

/** What each type of event holds. */
export interface EventData {
  RunStarted: { id: string; workflow: Workflow; input: Json; startedBy?: string; replayOf?: string; reused?: Reused[] };
  DeadLettered: { letter: DeadLetter };
}

export type EventType = keyof EventData;
export type EventOf<T extends EventType> = { type: T; at: number; data: EventData[T] };
export type RunEvent = { [T in EventType]: EventOf<T> }[EventType];
