import { ReweaveError } from '@reweave/engine';
import type { Settings } from '../settings/index.ts';
import { ChangeHub, type Changes } from './changes.ts';
import type { Database } from './database.ts';
import { convertRuns } from './format-1/convert-runs.ts';
import type { PrismaClient } from './generated/sqlite/client.ts';
import { GroupedJournal } from './grouped-journal.ts';
import type { Journal } from './journal.ts';
import { migrate } from './migrate.ts';
import { createLedger, type RunLedger } from './run-ledger.ts';
import { checkTenant, databaseFile } from './tenants.ts';

const TRIAL_LASTS_MS = 1000;

export type StoreSettings = Pick<Settings, 'dataDirectory'> &
  Partial<Pick<Settings, 'database' | 'synchronous' | 'signingKeyEnv' | 'env'>>;

/** One tenant's database. Whatever cannot reach or write it rejects with `UNAVAILABLE`. */
export interface Store {
  tenant: string;
  /** For reads and small writes. Inside `$transaction`, use only the client that it gives. */
  db: PrismaClient;
  /** The same database in plain SQL. */
  database: Database;
  journal: Journal;
  ledger: RunLedger;
  changes: Changes;
  signingKey?: string;
  /** Whether it takes writes. Callers within a second of each other share one trial. */
  isWritable(): Promise<boolean>;
  /** Waits for the commits and changes that it has been given. */
  close(): Promise<void>;
}

function signingKeyOf({ signingKeyEnv, env }: StoreSettings): string | undefined {
  if (!signingKeyEnv) return undefined;
  if (env?.[signingKeyEnv]) return env[signingKeyEnv];
  throw new ReweaveError(
    'BAD_USER_INPUT',
    `signingKeyEnv names ${signingKeyEnv}, which is not set. Set it in the environment or in .env, or remove the setting.`,
  );
}

async function connect(settings: StoreSettings, tenant: string): Promise<Database> {
  checkTenant(tenant);
  if (settings.database) return (await import('./postgresql/open.ts')).openPostgresql(settings.database, tenant);
  const { openSqlite } = await import('./sqlite/open.ts');
  return openSqlite(databaseFile(settings.dataDirectory, tenant), settings.synchronous ?? 'normal');
}

/** Creates the tenant's database if need be, and brings it up to this release's format. */
export async function openStore(settings: StoreSettings, tenant: string): Promise<Store> {
  const signingKey = signingKeyOf(settings);
  const database = await connect(settings, tenant);
  try {
    await migrate(database);
    await convertRuns(database, signingKey);
    await database.feed.start();
  } catch (error) {
    await database.close();
    throw error;
  }
  const changes = new ChangeHub(database.feed);
  const journal = new GroupedJournal(database, (stored) => changes.deliver(stored), signingKey);
  let closing: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    await journal.idle();
    await changes.close();
    await database.close();
  };
  let trial: Promise<boolean> | undefined;
  const isWritable = async (): Promise<boolean> => {
    if (journal.isFailing) return false;
    trial ??= database
      .probe()
      .then(
        () => true,
        () => false,
      )
      .finally(() => setTimeout(() => (trial = undefined), TRIAL_LASTS_MS).unref());
    return trial;
  };
  const ledger = createLedger(database, signingKey);
  return {
    tenant,
    db: database.prisma,
    database,
    journal,
    ledger,
    changes,
    signingKey,
    isWritable,
    close: () => (closing ??= close()),
  };
}

export async function withStore<T>(
  settings: StoreSettings,
  tenant: string,
  use: (store: Store) => Promise<T>,
): Promise<T> {
  const store = await openStore(settings, tenant);
  return use(store).finally(() => store.close());
}
