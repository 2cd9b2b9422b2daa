import pg from 'pg';
import { columnList } from '../commit-rules.ts';
import { type Sql, type Transaction, type Value, WAIT_MS } from '../database.ts';
import { carry } from '../errors.ts';
import { inBatches } from '../statements.ts';
import { explainPostgresqlError } from './errors.ts';

const SCHEMA_PREFIX = 'reweave_';
/** A server that vanishes closes no socket, so a statement needs an end of its own. */
const SILENCE_MS = 60_000;
/** A frozen process must not keep its runs' rows locked against the next owner. */
const IDLE_TRANSACTION_MS = 15_000;

/** Each holds memory on the server, in every connection that has run it. */
const MOST_PREPARED = 64;
/** A plan that is kept must not be one that suits only a table which is still small. */
const KEEP_PLANS = 'SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL enable_seqscan = off';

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

/** A pooler makes up the process id that it tells its clients. */
export async function isPooled(client: pg.ClientBase): Promise<boolean> {
  const { rows } = await client.query('SELECT pg_backend_pid() AS "pid"');
  return rows[0].pid !== (client as pg.ClientBase & { processID: number }).processID;
}

/** `count(*)` and other 64-bit integers are read as numbers, as in SQLite. */
const TYPES = new pg.TypeOverrides();
TYPES.setTypeParser(pg.types.builtins.INT8, Number);

/**
 * Connections to one tenant's schema, which are made again as needed after the server has been away. A pooler may give
 * each transaction another session, so every statement runs in a transaction that names the schema for itself.
 */
export class Pool {
  readonly driver: pg.Pool;
  readonly #setUp: string;
  readonly #names = new Map<string, string>();
  readonly #pooled = new WeakMap<pg.PoolClient, boolean>();

  constructor(
    private readonly url: string,
    schema: string,
  ) {
    this.#setUp = `SET LOCAL search_path = ${pg.escapeIdentifier(schema)}; SET LOCAL lock_timeout = ${WAIT_MS};
      SET LOCAL idle_in_transaction_session_timeout = ${IDLE_TRANSACTION_MS}`;
    this.driver = new pg.Pool({ ...clientConfig(url), allowExitOnIdle: true, pipeline: true });
    // A lost connection fails the statement that is on it, and the pool drops it. Unheard, these would end the process.
    this.driver.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }

  async query<Row>(text: string, ...values: Value[]): Promise<Row[]> {
    return (await this.#alone({ text, values, types: TYPES })).rows;
  }

  /**
   * As `query`, in transactions that start with `begin`, for statements that come again and again and find their rows
   * by an index. A connection plans each once, unless it leads to a pooler.
   */
  preparing(begin: string): Sql {
    return {
      query: async (text, ...values) => {
        const names = this.#names;
        if (!names.has(text) && names.size < MOST_PREPARED) names.set(text, `reweave${names.size}`);
        return (await this.#alone({ name: names.get(text), text, values, types: TYPES }, `${begin}; ${KEEP_PLANS}`))
          .rows;
      },
    };
  }

  async transaction<T>(begin: string, work: (sql: Transaction) => Promise<T>): Promise<T> {
    const client = await this.#explained(this.driver.connect());
    const sql = this.#on(client);
    try {
      await sql.script(`${begin}; ${this.#setUp}`);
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

  /** The same connections, with their faults explained. Prisma takes one for itself only for a transaction. */
  forPrisma(): pg.Pool {
    const over = <T extends pg.Pool | pg.PoolClient>(client: T, run: (query: pg.QueryConfig) => Promise<unknown>): T =>
      Object.assign(Object.create(client), {
        query: (query: pg.QueryConfig) => run(query).catch(carry),
        on: client.on.bind(client),
        removeListener: client.removeListener.bind(client),
      });
    const forTransaction = (client: pg.PoolClient): pg.PoolClient =>
      over(client, (query) =>
        this.#explained(client.query(query.text === 'BEGIN' ? { text: `BEGIN; ${this.#setUp}` } : query)),
      );
    return Object.assign(
      over(this.driver, (query) => this.#alone(query)),
      { connect: () => this.#explained(this.driver.connect()).then(forTransaction, carry) },
    );
  }

  /** One statement in a transaction of its own. The three are sent together, and a failure turns the last into a rollback. */
  async #alone(query: pg.QueryConfig, begin = 'BEGIN'): Promise<pg.QueryResult> {
    const client = await this.#explained(this.driver.connect());
    try {
      const begun = client.query(`${begin}; ${this.#setUp}`);
      if (!this.#pooled.has(client)) {
        // A pooler that refuses transactions says why and hangs up. A write that met the closed socket would lose its words.
        await this.#explained(begun);
        this.#pooled.set(client, await this.#explained(isPooled(client)));
      }
      const name = this.#pooled.get(client) ? undefined : query.name;
      const sent = [begun, client.query({ ...query, name }), client.query('COMMIT')] as const;
      const [, result] = await this.#explained(Promise.all(sent));
      client.release();
      return result;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }

  #explained<T>(promise: Promise<T>): Promise<T> {
    return promise.catch((error) => Promise.reject(explainPostgresqlError(error, this.url)));
  }

  #on(client: pg.PoolClient): Transaction {
    const query = async <Row>(text: string, ...values: Value[]): Promise<Row[]> =>
      (await this.#explained(client.query({ text, values, types: TYPES }))).rows;
    return {
      query,
      script: async (text) => void (await query(text)),
      async insert(table, rows) {
        for (const batch of inBatches(rows))
          await query(insertFromJson(table, Object.keys(rows[0] as object), '$1'), jsonOf(batch, bytesAsHex));
      },
    };
  }
}

/** It looks at the row's own value, as a Buffer has made JSON of itself by the time that it is passed. */
function bytesAsHex(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const own = this[key];
  return own instanceof Uint8Array ? `\\x${Buffer.from(own).toString('hex')}` : value;
}

/** PostgreSQL refuses the escape for half a surrogate pair. It becomes U+FFFD, as it does in an argument and on SQLite. */
export function jsonOf(rows: readonly object[], replacer?: typeof bytesAsHex): string {
  const json = JSON.stringify(rows, replacer);
  if (!json.includes('\\ud')) return json;
  return json.replace(/\\(?:\\|(ud...))/g, (escaped, half) => (half ? '\ufffd' : escaped));
}

/** Inserts any number of rows, which that argument holds as a JSON array. */
export function insertFromJson(table: string, columns: string[], argument: string): string {
  return `INSERT INTO "${table}" (${columnList(columns)})
    SELECT ${columnList(columns)} FROM json_populate_recordset(NULL::"${table}", ${argument})`;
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
