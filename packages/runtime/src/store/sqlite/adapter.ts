// Prisma on the store's own connection. The stock adapters let a query run inside another caller's transaction, or
// open a connection for each transaction, without its pragmas.
import {
  type ColumnType,
  ColumnTypeEnum,
  type SqlDriverAdapterFactory,
  type SqlQuery,
  type SqlQueryable,
  type SqlResultSet,
  type Transaction,
} from '@prisma/driver-adapter-utils';
import { carry } from '../errors.ts';
import { bound, type Connection } from './connection.ts';

const ABOUT = { provider: 'sqlite', adapterName: 'reweave' } as const;

/** By a column's declared type or, for an expression, by the type of its first value. */
const COLUMN_TYPES: Record<string, ColumnType> = {
  TEXT: ColumnTypeEnum.Text,
  REAL: ColumnTypeEnum.Double,
  INTEGER: ColumnTypeEnum.Int32,
  BOOLEAN: ColumnTypeEnum.Boolean,
  string: ColumnTypeEnum.Text,
  number: ColumnTypeEnum.UnknownNumber,
  bigint: ColumnTypeEnum.Int64,
};

function read(connection: Connection, { sql, args }: SqlQuery): SqlResultSet {
  const statement = connection.prepare(sql, `prisma ${sql}`);
  statement.setReadBigInts(true);
  statement.setReturnArrays(true);
  const rows: unknown[][] = statement.all(...args.map(bound));
  const columns = statement.columns();
  const typeOfValues = (at: number): string => typeof rows.find((row) => row[at] !== null)?.[at];
  return {
    columnNames: columns.map(({ name }) => name),
    columnTypes: columns.map(({ type }, at) => COLUMN_TYPES[type ?? typeOfValues(at)] ?? ColumnTypeEnum.Int32),
    rows: rows.map((row) => row.map((value) => (typeof value === 'bigint' ? String(value) : value))),
  };
}

function queryable(connection: Connection, run: <T>(text: string, work: () => T) => Promise<T>): SqlQueryable {
  return {
    ...ABOUT,
    queryRaw: (query) => run(query.sql, () => read(connection, query)).catch(carry),
    executeRaw: ({ sql, args }) => run(sql, () => connection.prepare(sql).run(...args.map(bound)).changes).catch(carry),
  };
}

async function begin(connection: Connection): Promise<Transaction> {
  const { release } = await connection.hold(() => connection.beginWriting());
  let open = true;
  const end = async (commit: boolean): Promise<void> => {
    // Prisma may roll back after a commit that failed, by when the connection is someone else's.
    if (!open) return;
    open = false;
    try {
      if (commit) connection.within(() => connection.exec('COMMIT'));
    } finally {
      release();
    }
  };
  return {
    ...queryable(connection, async (_, work) => {
      if (!open) throw new Error('The transaction has ended.');
      return connection.within(work);
    }),
    // Prisma then sends no COMMIT or ROLLBACK of its own.
    options: { usePhantomQuery: true },
    commit: () => end(true).catch(carry),
    rollback: () => end(false),
  };
}

export function adapterOn(connection: Connection): SqlDriverAdapterFactory {
  return {
    ...ABOUT,
    connect: async () => ({
      ...queryable(connection, (text, work) => connection.alone(text, work)),
      executeScript: (text) => connection.use(() => connection.exec(text)).catch(carry),
      startTransaction: () => begin(connection).catch(carry),
      dispose: async () => {},
    }),
  };
}
