import {
  audit,
  type Catalog,
  type HumanAction,
  type PrismaClient,
  redactorForAll,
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
  /** A person's note, without the secrets that it may quote. */
  masked(note: string): string;
  audit(action: Omit<HumanAction, 'by'>): Promise<void>;
}

export function createContext(
  project: Project,
  { viewer, tenant }: { viewer: Viewer; tenant: TenantServices },
  client: ClientSignals,
): ApiContext {
  const { runtime, deadLetters, triggers } = tenant;
  const scope = new WorkflowScope(viewer.workflows);
  const masked = (note: string): string =>
    redactorForAll(
      project.catalog.list().flatMap(({ workflow }) => workflow ?? []),
      project.settings,
    ).text(note);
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
    audit: ({ reason, ...action }) =>
      audit(runtime.store, {
        ...action,
        by: viewer.name,
        reason: reason && masked(reason),
      }),
  };
}
