import { PrismaPg } from '@prisma/adapter-pg';
import { PROBE } from '../changes.ts';
import { type Database, TRANSACTION_OPTIONS } from '../database.ts';
import { withClearErrors } from '../errors.ts';
import { PrismaClient } from '../generated/postgresql/client.ts';
import type { Dialect } from '../migrate.ts';
import { writeCommits } from './commits.ts';
import { serverName } from './errors.ts';
import { NotifiedFeed } from './feed.ts';
import { Pool, schemaOf } from './pool.ts';

const GUARDS = `
  CREATE OR REPLACE FUNCTION "guard_event"() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
  BEGIN
    IF TG_OP = 'DELETE' AND NOT EXISTS (SELECT FROM "Run" WHERE "id" = OLD."runId") THEN RETURN OLD; END IF;
    IF TG_OP = 'UPDATE' AND NEW."data" LIKE '{"$digest":%'
      AND (NEW."runId", NEW."seq", NEW."type", NEW."at", NEW."hash") = (OLD."runId", OLD."seq", OLD."type", OLD."at", OLD."hash")
    THEN RETURN NEW; END IF;
    RAISE 'Events are append-only';
  END $$;
  CREATE OR REPLACE TRIGGER "Event_append_only" BEFORE UPDATE OR DELETE ON "Event"
    FOR EACH ROW EXECUTE FUNCTION "guard_event"()`;

/** The schema's name comes from a checked tenant name, so it is safe to write into SQL. */
function dialectOf(schema: string): Dialect {
  return {
    listTables: `SELECT tablename AS "name" FROM pg_tables WHERE schemaname = '${schema}'`,
    lock: `SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock(hashtext('${schema}'));
      CREATE SCHEMA IF NOT EXISTS "${schema}"`,
    guards: GUARDS,
  };
}

export function openPostgresql(url: string, tenant: string): Database {
  const schema = schemaOf(tenant);
  const pool = new Pool(url, schema);
  const feed = new NotifiedFeed(pool, url, schema);
  const client = new PrismaClient({
    adapter: new PrismaPg(pool.forPrisma(), { schema }),
    transactionOptions: TRANSACTION_OPTIONS,
  });
  // The two generated clients have the same models, but for `Change`, which only the feeds use.
  const prisma = withClearErrors(client as unknown as Database['prisma']);
  return {
    provider: 'postgresql',
    name: `The schema ${schema} in ${serverName(url)}`,
    dialect: dialectOf(schema),
    prisma,
    feed,
    query: (text, ...values) => pool.query(text, ...values),
    reading: (work) => pool.transaction('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY', work),
    writing: (work) => pool.transaction('BEGIN ISOLATION LEVEL READ COMMITTED', work),
    commit: (commits) => writeCommits(pool, feed, commits),
    probe: () => feed.send([PROBE]),
    async close() {
      await feed.close();
      await prisma.$disconnect();
      await pool.driver.end();
    },
  };
}
