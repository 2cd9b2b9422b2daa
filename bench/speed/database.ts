import { DatabaseSync } from '@photostructure/sqlite';
import type { Project } from './project.ts';

/** Runs one statement on the project's database, from outside the product, and gives the first row. */
export function peek<Row>(project: Project, statement: string): Row {
  const database = new DatabaseSync(project.path('.reweave/default/reweave.db'), { timeout: 5000 });
  try {
    return database.prepare(statement).all()[0] as Row;
  } finally {
    database.close();
  }
}

export function countRows(project: Project, from: string): number {
  return peek<{ count: number }>(project, `SELECT count(*) AS count FROM ${from}`).count;
}
