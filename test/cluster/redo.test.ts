import { afterAll, beforeAll } from 'vitest';
import { redoSuite } from '../../packages/runtime/src/redo/testing/redo-suite.ts';
import { type Postgres, startPostgres } from './postgres.ts';

let postgres: Postgres;

beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.close());

redoSuite(() => postgres.createDatabase());
