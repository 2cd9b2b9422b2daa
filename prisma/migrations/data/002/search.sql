-- Few runs are degraded, and a step of any other run leaves this index alone.
CREATE INDEX "Run_degraded" ON "Run" ("id") WHERE "degraded";

-- On sqlite:
-- FTS5 knows a row by an integer, and VACUUM keeps only those that are declared as a key.
CREATE TABLE "_RunNumber" ("number" INTEGER PRIMARY KEY, "runId" TEXT NOT NULL UNIQUE);
-- `contentless_delete` would keep the SQLite of many systems, older than 3.43, from reading the file.
CREATE VIRTUAL TABLE "_RunTrigrams" USING fts5 ("text", tokenize = 'trigram case_sensitive 1', content = '');
-- A term of one or two characters is found by the trigrams that begin with it, so each text gets two more at its end.
CREATE TRIGGER "RunSearch_insert" AFTER INSERT ON "RunSearch" BEGIN
  INSERT INTO "_RunNumber" ("runId") VALUES (NEW."runId");
  INSERT INTO "_RunTrigrams" (rowid, "text") VALUES (last_insert_rowid(), NEW."text" || char(10, 10));
END;
CREATE TRIGGER "RunSearch_delete" AFTER DELETE ON "RunSearch" BEGIN
  INSERT INTO "_RunTrigrams" ("_RunTrigrams", rowid, "text")
    SELECT 'delete', "number", OLD."text" || char(10, 10) FROM "_RunNumber" WHERE "runId" = OLD."runId";
  DELETE FROM "_RunNumber" WHERE "runId" = OLD."runId";
END;

-- On postgresql:
-- A database has one copy of an extension, for all tenants, and it may be there already, in any schema.
DO $$
BEGIN
  IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_trgm') THEN
    PERFORM pg_advisory_xact_lock(hashtext('pg_trgm'));
    CREATE SCHEMA IF NOT EXISTS "reweave-extensions";
    CREATE EXTENSION IF NOT EXISTS pg_trgm SCHEMA "reweave-extensions";
  END IF;
  EXECUTE format(
    'CREATE INDEX "RunSearch_trigrams" ON "RunSearch" USING gin ("text" %s.gin_trgm_ops)',
    (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_trgm')
  );
END $$;
