import type { Failure } from './failure.ts';
import { definitionIdOf } from './ids.ts';
import type { Json } from './json.ts';
import { READ_LENGTH, textsQuotedIn } from './quoted-texts.ts';
import { causeLineOf, essenceOf } from './words.ts';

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

const WORD = /[\p{L}\p{N}_]/u;

/** The text with a `#` wherever one of the data's values stands in it as whole words, plain or as in a URL. */
function withoutValues(text: string, data: Json[]): string {
  const mask = (masked: string, value: string): string =>
    masked.replaceAll(value, (_, at: number) =>
      WORD.test(masked.charAt(at - 1)) || WORD.test(masked.charAt(at + value.length)) ? value : '#',
    );
  return [...textsQuotedIn(text, data)].sort((a, b) => b.length - a.length).reduce(mask, text);
}

/** A message less what differs between two occurrences of one fault: ids, numbers, times, addresses and the run's `data`. */
export function gist(message: string, data: Json[] = []): string {
  const masked = withoutValues(causeLineOf(message).slice(0, READ_LENGTH).toLowerCase(), data)
    .replace(/[\w.:@+#%-]+/g, (word) => (/[\d#]|\w@\w/.test(word) ? '#' : word))
    // A list reads alike whatever its length.
    .replace(/#(?:(?:[^\p{L}#]|\band\b)+#)+/gu, '#');
  return essenceOf(masked);
}

/** The status that a program or a function quotes from a service, as in `status code 404` or curl's `error: 404`. */
function statusIn(message: string): string | undefined {
  return /\b(?:HTTP(?:\/[\d.]+)?|status|code|error|returned|responded with)\W{1,3}([45]\d\d)\b/i.exec(
    causeLineOf(message),
  )?.[1];
}

export function wayOf({ way, kind, status, exitCode, message }: Failure, data?: Json[]): string {
  return way ?? fingerprint(kind, `${status ?? statusIn(message)} ${exitCode}`, gist(message, data));
}

/** Equal for failures with one cause. A provider's fault is the same fault whichever node meets it. */
export function failureFingerprint(workflow: string, nodeId: string, failure: Failure): string {
  if (failure.openedBy) return failure.openedBy;
  return failure.breakerId
    ? breakerFingerprint(failure)
    : fingerprint(workflow, definitionIdOf(nodeId), wayOf(failure));
}

/** The fingerprint of a failure in a breaker's domain, which that breaker's refusals then carry. */
export function breakerFingerprint(failure: Failure): string {
  const { breakerId = '', countedAgainst } = failure;
  const shared = countedAgainst === 'PROVIDER' || countedAgainst === 'MODEL';
  return shared ? fingerprint(breakerId) : fingerprint(breakerId, wayOf(failure));
}
