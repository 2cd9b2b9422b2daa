import { PrismaLibSql } from '@prisma/adapter-libsql';
import { carry } from '../errors.ts';
import { bound, type Connection } from './connection.ts';

type Client = ReturnType<PrismaLibSql['createClient']>;
type Adapter = Awaited<ReturnType<PrismaLibSql['connect']>>;
type Query = { sql: string; args: unknown[] };

function execute(connection: Connection, { sql, args }: Query): object {
  const statement = connection.prepare(sql, `prisma ${sql}`).safeIntegers(true);
  const columns = statement.columns();
  const values = args.map(bound);
  if (columns.length === 0) return { columns, columnTypes: [], rows: [], rowsAffected: statement.run(values).changes };
  return {
    columns: columns.map(({ name }) => name),
    columnTypes: columns.map(({ type }) => type ?? ''),
    rows: statement.raw(true).all(values),
  };
}

/** A deferred transaction that goes on to write fails at once if another process has written meanwhile. */
async function begin(connection: Connection): Promise<object> {
  const { release } = await connection.hold(() => connection.exec('BEGIN IMMEDIATE'));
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
  const run = async (query: Query): Promise<object> => {
    if (!open) throw new Error('The transaction has ended.');
    return connection.within(() => execute(connection, query));
  };
  return {
    execute: (query: Query) => run(query).catch(carry),
    commit: () => end(true).catch(carry),
    rollback: () => end(false),
  };
}

/** Prisma on the store's own connection. The stock client opens one for each transaction, without its pragmas. */
export class SharedConnectionAdapter extends PrismaLibSql {
  constructor(private readonly connection: Connection) {
    super({ url: connection.file });
  }

  override createClient(): Client {
    const { connection } = this;
    const client = {
      execute: (query: Query) => connection.alone(query.sql, () => execute(connection, query)).catch(carry),
      transaction: () => begin(connection).catch(carry),
      close: () => {},
    };
    return client as unknown as Client;
  }

  /** A stock adapter serves one call at a time, so reads would queue behind a write that waits for a lock. */
  override async connect(): Promise<Adapter> {
    const fresh = (): Promise<Adapter> => super.connect();
    return Object.assign(await fresh(), {
      queryRaw: async (query) => (await fresh()).queryRaw(query),
      executeRaw: async (query) => (await fresh()).executeRaw(query),
      startTransaction: async (level) => (await fresh()).startTransaction(level),
    } satisfies Partial<Adapter>);
  }
}
