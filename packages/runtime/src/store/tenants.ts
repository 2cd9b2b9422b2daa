import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ReweaveError } from '@reweave/engine';
import type { Settings } from '../settings/index.ts';

// Lower case only, as two names must not share a directory on a file system that ignores case.
const TENANT = /^[a-z0-9][a-z0-9_-]{0,49}$/;

export function isTenantName(name: string): boolean {
  return TENANT.test(name);
}

export function checkTenant(name: string): void {
  if (isTenantName(name)) return;
  throw new ReweaveError(
    'BAD_USER_INPUT',
    `${JSON.stringify(name.slice(0, 60))} is not a tenant name. Use up to 50 lower-case letters, digits, "-" and "_", starting with a letter or a digit.`,
  );
}

export function databaseFile(dataDirectory: string, tenant: string): string {
  checkTenant(tenant);
  return join(dataDirectory, tenant, 'reweave.db');
}

function tenantsIn(dataDirectory: string): string[] {
  if (!existsSync(join(dataDirectory, './'))) return [];
  return readdirSync(dataDirectory)
    .filter((name) => isTenantName(name) && existsSync(databaseFile(dataDirectory, name)))
    .sort();
}

/** The tenants that have a database, by name. */
export async function listTenants(settings: Pick<Settings, 'dataDirectory' | 'database'>): Promise<string[]> {
  if (!settings.database) return tenantsIn(settings.dataDirectory);
  const { listSchemas } = await import('./postgresql/pool.ts');
  return (await listSchemas(settings.database)).filter(isTenantName);
}
