import { ReweaveError } from '@reweave/engine';
import { isTenantName, listTenants, loadSettings, type Settings, type Store, withStore } from '@reweave/runtime';
import type { CommonOptions } from './invocation.ts';

export function settingsOf({ config, data }: CommonOptions): Promise<Settings> {
  return loadSettings({ directory: process.cwd(), config, data });
}

/** For commands that only look at data: a mistyped tenant or folder must not leave an empty database behind. */
async function requireTenant(settings: Settings, tenant: string): Promise<void> {
  const tenants = await listTenants(settings);
  if (tenants.includes(tenant)) return;
  const place = settings.database ? 'the database' : settings.dataDirectory;
  const fix =
    tenants.length > 0 ? `Its tenants are: ${tenants.join(', ')}.` : 'Run this in the project, or pass --data.';
  throw new ReweaveError('NOT_FOUND', `There is no data for the tenant "${tenant}" in ${place}. ${fix}`);
}

/** For commands that a fresh project may run, and that have nothing to do there. Any other project must have the tenant. */
export async function isFreshProject(settings: Settings, tenant: string): Promise<boolean> {
  if (isTenantName(tenant) && (await listTenants(settings)).length === 0) return true;
  await requireTenant(settings, tenant);
  return false;
}

export async function existingSettings(options: CommonOptions): Promise<Settings> {
  const settings = await settingsOf(options);
  await requireTenant(settings, options.tenant);
  return settings;
}

export async function withExistingStore<T>(
  settings: Settings,
  tenant: string,
  use: (store: Store) => Promise<T>,
): Promise<T> {
  await requireTenant(settings, tenant);
  return withStore(settings, tenant, use);
}
