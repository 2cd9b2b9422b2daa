import { setImmediate as nextTurn } from 'node:timers/promises';
import { ReweaveError } from '@reweave/engine';
import type { Database, Sql, Value } from '../database.ts';
import { tablesOf } from '../migrate.ts';

/** Few, as a row may hold megabytes. */
const PAGE_SIZE = 25;
/** Each database has its own: its feed, its format, and the indexes that its triggers fill. */
const NOT_COPIED = /^(Change$|_)/;

type Page = Record<string, Value>[];

const SCANS: Record<Database['provider'], (sql: Sql, table: string) => AsyncGenerator<Page>> = {
  async *sqlite(sql, table) {
    const text = `SELECT rowid AS "_row", * FROM "${table}" WHERE rowid > $1 ORDER BY rowid LIMIT ${PAGE_SIZE}`;
    for (let after: Value | undefined = 0; after !== undefined; await nextTurn()) {
      const page: Page = await sql.query(text, after);
      yield page.map(({ _row, ...row }) => row);
      after = page.at(-1)?._row;
    }
  },
  async *postgresql(sql, table) {
    await sql.query(`DECLARE "rows" NO SCROLL CURSOR FOR SELECT * FROM "${table}"`);
    for (let page: Page | undefined; page?.length !== 0; yield page)
      page = await sql.query(`FETCH ${PAGE_SIZE} FROM "rows"`);
    await sql.query('CLOSE "rows"');
  },
};

/** Copies a tenant as of one moment into an empty database of the same format, all or nothing, text for text. */
export function copyTables(source: Database, target: Database): Promise<void> {
  return source.reading((from) =>
    target.writing(async (to) => {
      await to.script(target.dialect.lock);
      const tables = (await tablesOf(to, target.dialect)).filter((table) => !NOT_COPIED.test(table));
      for (const table of tables) {
        if ((await to.query(`SELECT 1 FROM "${table}" LIMIT 1`)).length === 0) continue;
        throw new ReweaveError(
          'CONFLICT',
          `${target.name} already holds data. Stop what uses it, and move it away first.`,
        );
      }
      for (const table of tables)
        for await (const page of SCANS[source.provider](from, table)) await to.insert(table, page);
    }),
  );
}
