import pg from 'pg';
import { quoted } from '../commit-rules.ts';
import { type Transaction, type Value, WAIT_MS } from '../database.ts';
import { carry } from '../errors.ts';
import { explain } from './errors.ts';

const SCHEMA_PREFIX = 'reweave_';
/** A server that vanishes closes no socket, so a statement needs an end of its own. */
const SILENCE_MS = 60_000;
/** A frozen process must not keep its runs' rows locked against the next owner. */
const IDLE_TRANSACTION_MS = 15_000;

export function schemaOf(tenant: string): string {
  return SCHEMA_PREFIX + tenant;
}

export function clientConfig(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    fallback_application_name: 'reweave',
    connectionTimeoutMillis: WAIT_MS,
    query_timeout: SILENCE_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: WAIT_MS,
  };
}

/** `count(*)` and other 64-bit integers are read as numbers, as in SQLite. */
const TYPES = new pg.TypeOverrides();
TYPES.setTypeParser(pg.types.builtins.INT8, Number);

/** Connections to one tenant's schema, which are made again as needed after the server has been away. */
export class Pool {
  readonly driver: pg.Pool;

  constructor(
    private readonly url: string,
    schema: string,
  ) {
    const setUp = `SET search_path = ${pg.escapeIdentifier(schema)}; SET lock_timeout = ${WAIT_MS};
      SET idle_in_transaction_session_timeout = ${IDLE_TRANSACTION_MS}`;
    this.driver = new pg.Pool({
      ...clientConfig(url),
      allowExitOnIdle: true,
      onConnect: (client) => client.query(setUp),
    });
    // A lost connection fails the statement that is on it, and the pool drops it. Unheard, these would end the process.
    this.driver.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }

  query<Row>(text: string, ...values: Value[]): Promise<Row[]> {
    return this.#on(this.driver).query(text, ...values);
  }

  async transaction<T>(begin: string, work: (sql: Transaction) => Promise<T>): Promise<T> {
    const client = await this.#explained(this.driver.connect());
    const sql = this.#on(client);
    try {
      await sql.script(begin);
      const result = await work(sql);
      await sql.script('COMMIT');
      client.release();
      return result;
    } catch (error) {
      // Closing the connection rolls back, and needs no answer from the server.
      client.release(true);
      throw error;
    }
  }

  /** The same connections, with their faults explained. */
  forPrisma(): pg.Pool {
    const clear = <T extends pg.Pool | pg.PoolClient>(client: T): T =>
      Object.assign(Object.create(client), {
        query: (query: pg.QueryConfig) => this.#explained(client.query(query)).catch(carry),
        on: client.on.bind(client),
        removeListener: client.removeListener.bind(client),
      });
    return Object.assign(clear(this.driver), {
      connect: () => this.#explained(this.driver.connect()).then(clear, carry),
    });
  }

  #explained<T>(promise: Promise<T>): Promise<T> {
    return promise.catch((error) => Promise.reject(explain(error, this.url)));
  }

  #on(client: pg.Pool | pg.PoolClient): Transaction {
    const query = async <Row>(text: string, ...values: Value[]): Promise<Row[]> =>
      (await this.#explained(client.query({ text, values, types: TYPES }))).rows;
    return {
      query,
      script: async (text) => void (await query(text)),
      async insert(table, rows) {
        if (rows[0]) await query(insertFromJson(table, Object.keys(rows[0]), 1), JSON.stringify(rows));
      },
    };
  }
}

/** Inserts any number of rows, which that argument holds as a JSON array. */
export function insertFromJson(table: string, columns: string[], argument: number): string {
  return `INSERT INTO "${table}" (${quoted(columns)})
    SELECT ${quoted(columns)} FROM json_populate_recordset(NULL::"${table}", $${argument})`;
}

/** The tenants that have a schema. */
export async function listSchemas(url: string): Promise<string[]> {
  const pool = new Pool(url, 'pg_catalog');
  try {
    const text = 'SELECT nspname AS "name" FROM pg_namespace WHERE starts_with(nspname, $1) ORDER BY 1';
    return (await pool.query<{ name: string }>(text, SCHEMA_PREFIX)).map(({ name }) =>
      name.slice(SCHEMA_PREFIX.length),
    );
  } finally {
    await pool.driver.end();
  }
}
