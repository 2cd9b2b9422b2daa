// What a token that is limited to some workflows has to ask of tables that do not name one.
import type { Sql } from './database.ts';
import type { Task } from './generated/sqlite/browser.ts';
import { placeholders } from './statements.ts';
import type { Store } from './store.ts';

export async function hasRuns({ db }: Store, workflow: string): Promise<boolean> {
  return (await db.run.findFirst({ where: { workflow }, select: { id: true } })) !== null;
}

/** The oldest queued tasks that belong to runs of these workflows. */
export function queuedTasksOf(sql: Sql, workflows: readonly string[], queue: string, most: number): Promise<Task[]> {
  const next = workflows.length + 1;
  return sql.query(
    `SELECT "Task".* FROM "Task" JOIN "Run" ON "Run"."id" = "runId" WHERE "workflow" IN (${placeholders([...workflows])})
      AND "Task"."status" = 'QUEUED' AND "queue" = $${next} ORDER BY "queuedAt" LIMIT $${next + 1}`,
    ...[...workflows, queue, most],
  );
}

/** `claim` is the digest of the task's token. */
export async function workflowOfClaim(sql: Sql, claim: string): Promise<string | undefined> {
  const text = 'SELECT "workflow" FROM "Task" JOIN "Run" ON "Run"."id" = "runId" WHERE "claim" = $1';
  return (await sql.query<{ workflow: string }>(text, claim))[0]?.workflow;
}

/** Each value that the column `Replay.workflows` has. */
export async function replayWorkflowSets({ db }: Store): Promise<string[]> {
  return (await db.replay.groupBy({ by: ['workflows'] })).flatMap(({ workflows }) => workflows ?? []);
}
