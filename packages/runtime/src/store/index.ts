export type { Change, Changes, Topic } from './changes.ts';
export { type Commit, prepareCommit } from './commit.ts';
export { isUnavailable } from './errors.ts';
export type * as Row from './generated/sqlite/browser.ts';
export type { Prisma, PrismaClient } from './generated/sqlite/client.ts';
export * from './journal.ts';
export type { LoadedRun, RunLedger } from './run-ledger.ts';
export { openStore, type Store, type StoreSettings } from './store.ts';
export { checkTenant, isTenantName, listTenants } from './tenants.ts';
