// What earlier runs recorded about a node.
import {
  type Accuracy,
  CONFIDENT_ABOVE,
  type Instance,
  type PastOutcome,
  parseJson,
  type RememberedFix,
} from '@reweave/engine';
import type { Sql } from './database.ts';

/** How the node fared in the ten runs before this one, newest first. */
export async function pastOutcomes(sql: Sql, workflow: string, runId: string, nodeId: string): Promise<PastOutcome[]> {
  const rows = await sql.query<{ record: string }>(
    `SELECT "record" FROM "Node" WHERE "id" = $3 AND "status" NOT IN ('PENDING', 'RUNNING', 'VERIFYING') AND "runId" IN
      (SELECT "id" FROM "Run" WHERE "workflow" = $1 AND "id" < $2 ORDER BY "id" DESC LIMIT 10) ORDER BY "runId" DESC`,
    workflow,
    runId,
    nodeId,
  );
  return rows.map(({ record }) => {
    const { climb, phase }: Instance = parseJson(record);
    if (!climb) return 'CLEAN';
    return phase.type === 'Done' ? 'HEALED' : 'FAILED';
  });
}

/** A model that takes over does not inherit the record of the one before it. */
export async function accuracyOf(sql: Sql, subject: string, model = ''): Promise<Accuracy> {
  const rows = await sql.query<{ wrong: boolean | number }>(
    `SELECT "wrong" FROM "Observation" WHERE "subject" = $1 AND "confidence" > $2 AND COALESCE("model", $3) = $3
      ORDER BY "at" DESC LIMIT 20`,
    subject,
    CONFIDENT_ABOVE,
    model,
  );
  return { outputs: rows.length, wrong: rows.filter(({ wrong }) => wrong).length };
}

export async function fixesFor(sql: Sql, workflow: string): Promise<RememberedFix[]> {
  const rows = await sql.query<{ record: string }>(
    'SELECT "record" FROM "RememberedFix" WHERE "workflow" = $1 AND "revokedAt" IS NULL ORDER BY "at" DESC LIMIT 100',
    workflow,
  );
  return rows.map(({ record }) => parseJson(record));
}
