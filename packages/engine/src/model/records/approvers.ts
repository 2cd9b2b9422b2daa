// Who may decide a node's escalations, where its `approve.by` says.
import { named } from '../words.ts';

/** What the record calls whoever uses the data directly. It names no person. */
export const COMMAND_LINE = 'command line';

/** Anyone with one of the names or in one of the groups. With neither list, anyone. */
export interface Approvers {
  names?: string[];
  groups?: string[];
  notStarter?: boolean;
}

export interface Restriction {
  /** Each must hold. There are several where a node and a skill both have one. */
  rules: Approvers[];
  /** Who started the run, and the runs that it repeats. */
  starters: string[];
}

export interface Decider {
  by: string;
  groups?: string[];
  /** The other names that the same person acts under. They rule a starter out, and let nobody in. */
  aliases?: string[];
}

const isSame = (a: string, b: string): boolean => a.normalize().toLowerCase() === b.normalize().toLowerCase();

function whoIn({ names = [], groups = [] }: Approvers): string {
  const all = [...names.map((name) => named(name)), ...groups.map((group) => `a member of ${named(group)}`)];
  return all.length > 1 ? `${all.slice(0, -1).join(', ')} or ${all.at(-1)}` : all.join('');
}

function admits({ names = [], groups = [] }: Approvers, decider: Decider): boolean {
  if (names.length + groups.length === 0) return true;
  const own = [decider.groups ?? []].flat();
  return names.some((name) => isSame(name, decider.by)) || groups.some((group) => own.includes(group));
}

export function whoMayDecide({ rules, starters }: Restriction): string {
  const who = [...new Set(rules.map(whoIn).filter(Boolean))].join(', who must also be ');
  const known = starters.length > 0 ? ` (${named(starters)})` : '';
  const except = rules.some(({ notStarter }) => notStarter) ? `, but not whoever started the run${known}` : '';
  return `${who ? `Only ${who}` : 'Any operator'} may decide${except}.`;
}

/** Why this is not theirs to decide, if it is not. */
export function whyRuledOut({ rules, starters }: Restriction, decider: Decider): string | undefined {
  const { by, aliases = [] } = decider;
  if (!rules.every((rule) => admits(rule, decider))) return `${named(by)} is not among this step's approvers.`;
  if (!rules.some(({ notStarter }) => notStarter)) return undefined;
  if (by === COMMAND_LINE)
    return 'The command line does not show who is deciding. Decide in the console, or through a server with a token.';
  const starter = starters.find((name) => [by, ...aliases].some((own) => isSame(own, name)));
  if (starter === undefined) return undefined;
  return isSame(starter, by)
    ? `${named(by)} started this run, so somebody else must decide.`
    : `${named(starter)} started this run, and stands for the same person as ${named(by)}.`;
}
