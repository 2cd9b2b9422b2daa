// A file's type and name come from outside, and end up in headers, paths and pages.
import { MIMEType } from 'node:util';

export const UNKNOWN_TYPE = 'application/octet-stream';

const LONGEST = 200;

/** The media type alone, in lower case. Text keeps its charset, without which it cannot be read. */
export function cleanType(claimed: unknown): string {
  try {
    const { type, essence, params } = new MIMEType(String(claimed));
    const charset = type === 'text' && /^[\w.:-]+$/.exec(params.get('charset') ?? '')?.[0].toLowerCase();
    const cleaned = charset ? `${essence}; charset=${charset}` : essence;
    return cleaned.length > LONGEST ? UNKNOWN_TYPE : cleaned;
  } catch {
    return UNKNOWN_TYPE;
  }
}

/** The last part of a path, with no character that cannot be seen or that turns text around. Its end is kept, for the extension. */
export function cleanName(claimed: unknown): string | undefined {
  if (typeof claimed !== 'string') return undefined;
  const last = claimed.slice(Math.max(claimed.lastIndexOf('/'), claimed.lastIndexOf('\\')) + 1).slice(-LONGEST);
  const name = last.replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu, '').trim();
  return /^\.*$/.test(name) ? undefined : name;
}
