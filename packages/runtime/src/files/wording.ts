const LONGEST_NAME = 200;
const MOST_CHOICES_LISTED = 12;

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Characters that cannot be seen are spelled out, since they are often the mistake. */
export function quote(text: string): string {
  const spell = (unseen: string): string => `\\u${unseen.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(clip(text, 80)).replace(/[\u00a0\u2000-\u200b\u202f\u3000\ufeff]/g, spell);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Edits between two names, where swapping neighbours is one edit. */
function distance(a: string, b: string): number {
  let older: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    const cost = (from: number[], index: number): number => from[index] ?? Number.POSITIVE_INFINITY;
    for (let j = 1; j <= b.length; j++) {
      const swap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? cost(older, j - 2) + 1 : a.length + b.length;
      const change = cost(last, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row.push(Math.min(cost(last, j) + 1, cost(row, j - 1) + 1, change, swap));
    }
    [older, last] = [last, row];
  }
  return last[b.length] ?? 0;
}

function nearest(name: string, choices: string[]): string | undefined {
  const typed = name.slice(0, LONGEST_NAME).toLowerCase();
  let best: string | undefined;
  let bound = Math.min(4, Math.max(2, Math.floor(typed.length / 3) + 1));
  for (const choice of choices) {
    if (Math.abs(choice.length - typed.length) >= bound) continue;
    const edits = distance(typed, choice.toLowerCase());
    if (edits < bound) [best, bound] = [choice, edits];
  }
  return best;
}

/** A sentence to follow "unknown name", with its leading space: the nearest choice, or else all of a few. */
export function suggest(name: string, known: Iterable<string>): string {
  const choices = [...known];
  const match = nearest(name, choices);
  if (match !== undefined) return ` Did you mean ${quote(match)}?`;
  return choices.length > 0 && choices.length <= MOST_CHOICES_LISTED ? ` Known: ${choices.join(', ')}.` : '';
}
