import {
  audit,
  type Catalog,
  type HumanAction,
  maskNote,
  type PrismaClient,
  type Settings,
  type Viewer,
} from '@reweave/runtime';
import { Allowance } from './guards/allowance.ts';
import { narrow, type Sources } from './guards/narrow.ts';
import { WorkflowScope } from './scope.ts';
import type { Tenant, TenantServices } from './tenant.ts';

/** The demo's control over its simulated providers. */
export interface Demo {
  providers(): { name: string; broken: boolean }[];
  setBroken(name: string, broken: boolean): void;
}

/** What every tenant shares. */
export interface Project {
  settings: Settings;
  catalog: Catalog;
  demo?: Demo;
}

/** A token that has been checked, and the one tenant that it opens. */
export interface Caller {
  viewer: Viewer;
  tenant: Tenant;
}

interface ClientSignals {
  /** Aborted when the client has gone, or the server is closing. */
  signal: AbortSignal;
  /** Drops a subscriber that has fallen too far behind. */
  onOverflow(): void;
}

/** What one operation can reach. Nothing in it leads to another tenant. */
export interface ApiContext
  extends Project,
    ClientSignals,
    Sources,
    Pick<TenantServices, 'runtime' | 'deadLetters' | 'triggers'> {
  viewer: Viewer;
  scope: WorkflowScope;
  /** For finding secrets only, which may be those of any workflow. */
  wholeCatalog: Catalog;
  db: PrismaClient;
  allowance: Allowance;
  /** A person's note, without the secrets of the catalog and of the runs that it is about. */
  masked(note: string, runIds?: string[]): Promise<string>;
  /** `runIds` are the runs that its reason is about. */
  audit(action: Omit<HumanAction, 'by'>, runIds?: string[]): Promise<void>;
}

export function createContext(
  project: Project,
  { viewer, tenant }: { viewer: Viewer; tenant: TenantServices },
  client: ClientSignals,
): ApiContext {
  const { runtime, deadLetters, triggers } = tenant;
  const scope = new WorkflowScope(viewer.workflows);
  const masked = (note: string, runIds: string[] = []): Promise<string> =>
    maskNote(
      runtime,
      note,
      runIds,
      project.catalog.list().flatMap(({ workflow }) => workflow ?? []),
    );
  return {
    masked,
    ...project,
    ...client,
    runtime,
    deadLetters,
    triggers,
    ...narrow(project.catalog, tenant, scope),
    wholeCatalog: project.catalog,
    scope,
    viewer,
    db: runtime.store.db,
    allowance: new Allowance(project.settings.limits),
    audit: async ({ reason, ...action }, runIds) =>
      audit(runtime.store, {
        ...action,
        by: viewer.name,
        reason: reason && (await masked(reason, runIds)),
      }),
  };
}
