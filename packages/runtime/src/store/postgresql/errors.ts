import { unavailable } from '../errors.ts';

const UNREACHABLE = 'cannot be reached. Check that it is running, and the `database` setting';

/** By the start of the SQLSTATE, the first match. */
const PROBLEMS: [prefix: string, problem: string][] = [
  ['08', UNREACHABLE],
  ['25006', 'is read-only. Point `database` at the primary server'],
  ['25P03', 'ended a transaction that this process left idle. Try again'],
  ['28', 'refused the user or password. Check the `database` setting'],
  ['3D', 'has no such database. Create it, or correct the `database` setting'],
  ['40', 'gave up a transaction that clashed with another. Try again'],
  ['42501', 'denied access. Grant the user CREATE on the database, and ownership of its `reweave_` schemas'],
  ['53100', 'cannot be written: its disk is full. Free some space'],
  ['53', 'is out of memory or connections. Raise its limits'],
  ['55P03', "is locked: another program holds rows that Reweave needs. End that program's transaction"],
  ['57', UNREACHABLE],
  ['58', 'reported a disk error. Check the server'],
];

/** The server and database, with no user or password. */
export function serverName(url: string): string {
  const { host, pathname } = URL.canParse(url) ? new URL(url) : { host: '', pathname: 'its configured address' };
  return `PostgreSQL at ${host}${pathname}`;
}

/** Takes what the driver threw. An error in a statement is left as it is. */
export function explainPostgresqlError(error: unknown, url: string): unknown {
  const { code = '', severity, message } = error as { code?: string; severity?: string; message: string };
  if (message?.includes('statement pooling'))
    return unavailable(
      `${serverName(url)} is behind a pooler in statement mode. Use transaction or session mode.`,
      error,
    );
  // Only an error that the server sent has a severity.
  const problem = severity ? PROBLEMS.find(([prefix]) => code.startsWith(prefix))?.[1] : UNREACHABLE;
  return problem ? unavailable(`${serverName(url)} ${problem} (${message || code}).`, error) : error;
}
