import {
  type DeadLetter,
  type Escalation,
  type Instance,
  type Mutation,
  parseJson,
  type RunHead,
  type RunRecords,
  type Warning,
} from '@reweave/engine';
import { checksum } from './chain.ts';
import type { Sql } from './database.ts';
import type { Run, RunSource } from './generated/sqlite/browser.ts';
import { ordinalOf, sourceChecksum } from './rows.ts';
import { ValueReader } from './values.ts';

/** The records whose rows are sound. With no `problems`, that is the whole run. */
export interface Checkpoint extends Partial<Pick<RunRecords, 'workflow' | 'input' | 'head'>> {
  run: Run;
  lists: Omit<RunRecords, 'workflow' | 'input' | 'head'>;
  /** Sentences. */
  problems: string[];
}

interface Sealed {
  id: string;
  record: string;
  checksum: string;
}

function inOrder<T extends { id: string }>(records: T[]): T[] {
  return records.sort((a, b) => ordinalOf(a.id) - ordinalOf(b.id));
}

export async function readCheckpoint(
  sql: Sql,
  runId: string,
  values = new ValueReader(sql, runId),
): Promise<Checkpoint | undefined> {
  const [run] = await sql.query<Run>('SELECT * FROM "Run" WHERE "id" = $1', runId);
  if (!run) return undefined;
  const problems: string[] = [];
  const rowsOf = (table: string): Promise<Sealed[]> =>
    sql.query(`SELECT "id", "record", "checksum" FROM "${table}" WHERE "runId" = $1`, runId);
  const open = <T>(noun: string, rows: Sealed[]): T[] =>
    rows.flatMap((row) => {
      if (row.checksum === checksum(runId, row.record)) return [parseJson(row.record)];
      problems.push(`The row of ${noun} ${row.id} does not match its checksum.`);
      return [];
    });

  const [nodes, mutations, escalations] = [
    await rowsOf('Node'),
    await rowsOf('GraphMutation'),
    await rowsOf('Escalation'),
  ];
  const rowCount = nodes.length + mutations.length + escalations.length;
  if (rowCount !== run.rowCount) problems.push(`The run has ${rowCount} rows, where ${run.rowCount} were written.`);
  const [source] = await sql.query<RunSource>('SELECT * FROM "RunSource" WHERE "runId" = $1', runId);
  const sound = source && source.checksum === sourceChecksum(source);
  if (!sound) problems.push('The row of its definition and input is missing, or does not match its checksum.');
  // What was enqueued for the run from outside is no part of its state.
  const letters = (await rowsOf('DeadLetter')).filter(({ id }) => id.startsWith(`${runId}.`));

  const instances = open<Instance>('node', nodes);
  const lacking = new Set(await values.fill(instances));
  for (const { spec } of lacking) problems.push(`A value of node ${spec.id} is missing, or does not match its hash.`);

  const heads = open<RunHead>('run', [run]);
  if ((await values.fill(heads)).length > 0) problems.push("The run's output is missing, or does not match its hash.");

  return {
    run,
    ...(sound && { workflow: parseJson(source.workflow), input: parseJson(source.input) }),
    head: heads[0],
    lists: {
      nodes: instances.filter((node) => !lacking.has(node)).sort((a, b) => a.position - b.position),
      mutations: inOrder(open<Mutation>('mutation', mutations)),
      escalations: inOrder(open<Escalation>('escalation', escalations)),
      deadLetters: inOrder(open<DeadLetter>('dead letter', letters)),
      warnings: inOrder(open<Warning>('warning', await rowsOf('Warning'))),
    },
    problems,
  };
}
