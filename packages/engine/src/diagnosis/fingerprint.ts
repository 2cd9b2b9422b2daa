import { essenceOf } from '../words.ts';
import type { Failure } from './failure.ts';

/** A short stable name for these parts, for grouping only: two 32-bit FNV-style hashes, as the engine has no SHA-256. */
export function fingerprint(...parts: string[]): string {
  const text = parts.join('\n');
  let high = 0x811c9dc5;
  let low = 0x9e3779b9;
  for (let at = 0; at < text.length; at += 1) {
    high = Math.imul(high ^ text.charCodeAt(at), 0x01000193);
    low = Math.imul(low ^ text.charCodeAt(at), 0x5bd1e995) ^ (low >>> 15);
  }
  return [high, low].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
}

/** A message less what differs between two occurrences of one fault: ids, numbers and times. */
export function gist(message: string): string {
  return essenceOf(message)
    .toLowerCase()
    .replace(/[\w.:-]+/g, (word) => (/\d/.test(word) ? '#' : word));
}

/** Equal for failures with one cause. A provider's fault is the same fault whichever node meets it. */
export function failureFingerprint(workflow: string, nodeId: string, failure: Failure): string {
  if (failure.openedBy) return failure.openedBy;
  if (failure.breakerId) return breakerFingerprint(failure);
  return fingerprint(workflow, nodeId, failure.kind, gist(failure.message));
}

/** The fingerprint of a failure in a breaker's domain, which that breaker's refusals then carry. */
export function breakerFingerprint({ breakerId = '', countedAgainst, kind, message }: Failure): string {
  const shared = countedAgainst === 'PROVIDER' || countedAgainst === 'MODEL';
  return shared ? fingerprint(breakerId) : fingerprint(breakerId, kind, gist(message));
}
