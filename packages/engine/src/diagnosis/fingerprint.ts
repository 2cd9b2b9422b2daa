import type { Failure } from './failure.ts';

const FNV_OFFSET = 0xcbf29ce484222325n;
const FNV_PRIME = 0x100000001b3n;
const COMPARED_LENGTH = 300;

/** A short stable name for these parts. It is FNV-1a, for grouping only: the engine has no synchronous SHA-256. */
export function fingerprint(...parts: string[]): string {
  let hash = FNV_OFFSET;
  for (const character of parts.join('\n')) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(character.codePointAt(0) ?? 0)) * FNV_PRIME);
  }
  return hash.toString(16).padStart(16, '0');
}

/** A message less what differs between two occurrences of one fault: ids, numbers and times. */
export function gist(message: string): string {
  return message
    .slice(0, COMPARED_LENGTH)
    .toLowerCase()
    .replace(/[\w.:-]+/g, (word) => (/\d/.test(word) ? '#' : word));
}

/** Equal for failures with one cause. A provider's fault is the same fault whichever node meets it. */
export function failureFingerprint(workflow: string, nodeId: string, failure: Failure): string {
  if (failure.openedBy) return failure.openedBy;
  if (failure.breakerId && failure.countedAgainst !== 'NODE') return breakerFingerprint(failure);
  return fingerprint(workflow, nodeId, failure.kind, gist(failure.message));
}

/** The fingerprint of a failure that counted against a breaker, which that breaker's refusals then carry. */
export function breakerFingerprint({ breakerId = '', countedAgainst, kind, message }: Failure): string {
  const shared = countedAgainst === 'PROVIDER' || countedAgainst === 'MODEL';
  return shared ? fingerprint(breakerId) : fingerprint(breakerId, kind, gist(message));
}
