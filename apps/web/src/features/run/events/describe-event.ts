import { isRecord } from '../../../lib/json.ts';
import type { Tone } from '../../../ui/tone.ts';
import { label } from '../../../words/labels.ts';

function textAt(data: unknown, path: string): string | undefined {
  const value = path.split('.').reduce((parent, key) => (isRecord(parent) ? parent[key] : undefined), data);
  return typeof value === 'string' ? value : undefined;
}

const NODE_PATHS = ['nodeId', 'escalation.nodeId', 'letter.nodeId', 'warning.nodeId'];

const DETAIL_PATHS = [
  'failure.message',
  'mutation.summary',
  'escalation.summary',
  'letter.message',
  'warning.message',
  'resolution.note',
  'reason',
  'summary',
  'model',
  'workflow.name',
];

/** The node and the few words that an event is about. Types may be added, so it goes by the fields that they share. */
export function describeEvent(data: unknown): { nodeId?: string; detail?: string } {
  const first = (paths: string[]): string | undefined => paths.map((path) => textAt(data, path)).find(Boolean);
  const status = textAt(data, 'status');
  return { nodeId: first(NODE_PATHS), detail: first(DETAIL_PATHS)?.slice(0, 300) ?? (status && label(status)) };
}

export function eventTitle({ type, data }: { type: string; data: unknown }): string {
  const level = isRecord(data) && data.level;
  if (type === 'LevelPassed' && level) return `Level ${level} passed`;
  return type === 'RepairStarted' && level ? `Level ${level} repair started` : label(type);
}

const TONES: [RegExp, Tone][] = [
  [/Failed|Blamed|Aborted|DeadLettered/, 'bad'],
  [/Repair|Mutation/, 'repair'],
  [/Escalation|Warning|Parked/, 'warn'],
];

/** Makes the events that are out of the ordinary easy to spot. */
export function toneOf(type: string): Tone | undefined {
  return TONES.find(([pattern]) => pattern.test(type))?.[1];
}
