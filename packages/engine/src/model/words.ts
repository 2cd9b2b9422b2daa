const QUOTED_LENGTH = 300;
const LISTED_NAMES = 5;

/** A message that has one line and then a blank one, as a program's failure does, names its cause in that line. */
export function causeLineOf(message: string): string {
  return /^(.+)\n\n/.exec(message.trim())?.[1] ?? message.trim();
}

/**
 * Someone else's message on one short line. A long one loses its indented lines, which in a stack trace are the frames,
 * and then its middle, as some languages name the error first and others last.
 */
export function essenceOf(message: string): string {
  const text = causeLineOf(message);
  const kept = text.length > QUOTED_LENGTH ? text.split('\n').filter((line) => !/^\s/.test(line)) : [text];
  const characters = [...kept.join(' ').replace(/\s+/g, ' ')];
  if (characters.length > QUOTED_LENGTH) characters.splice(QUOTED_LENGTH / 2, characters.length - QUOTED_LENGTH, '…');
  return characters.join('');
}

export function quoteMessage(message: string): string {
  return `“${essenceOf(message)}”`;
}

/** One name or several, as code, for a sentence. */
export function named(subject: string | string[]): string {
  const names = [subject].flat();
  const shown = names.slice(0, LISTED_NAMES).map((name) => `\`${name}\``);
  if (names.length > LISTED_NAMES) shown.push(`${names.length - LISTED_NAMES} more`);
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : shown.join('');
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 120_000 ? `${Number((ms / 1000).toFixed(1))} s` : `${Math.round(ms / 60_000)} min`;
}
