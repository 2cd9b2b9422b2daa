const QUOTED_LENGTH = 300;
const LISTED_NAMES = 5;

/** Someone else's message, on one line and short enough to sit inside a sentence. */
export function quote(message: string): string {
  const line = message
    .trim()
    .slice(0, 2 * QUOTED_LENGTH)
    .replace(/\s+/g, ' ');
  const characters = [...line];
  return `“${characters.length > QUOTED_LENGTH ? `${characters.slice(0, QUOTED_LENGTH).join('')}…` : line}”`;
}

/** One name or several, as code, for a sentence. */
export function named(subject: string | string[]): string {
  const names = [subject].flat();
  const shown = names.slice(0, LISTED_NAMES).map((name) => `\`${name}\``);
  if (names.length > LISTED_NAMES) shown.push(`${names.length - LISTED_NAMES} more`);
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : shown.join('');
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 120_000 ? `${Number((ms / 1000).toFixed(1))} s` : `${Math.round(ms / 60_000)} min`;
}
