import { ReweaveError } from '@reweave/engine';
import { isTenantName, listTenants, triggersIn } from '@reweave/runtime';
import { type Host, openTenant, type Tenant } from './tenant.ts';

/** The tenants that a server runs: every one that has a database, whenever that was made. */
export class Tenants {
  readonly #opening = new Map<string, Promise<Tenant>>();
  readonly #open = new Set<Tenant>();
  readonly #failing = new Set<string>();
  #closed = false;

  constructor(private readonly host: Host) {}

  open(): Tenant[] {
    return [...this.#open];
  }

  /** How many could not be opened at the last try. */
  failing(): number {
    return this.#failing.size;
  }

  /** Creates the tenant if it is new. */
  ensure(name: string): Promise<Tenant> {
    const opening = this.#opening.get(name) ?? this.#start(name);
    this.#opening.set(name, opening);
    return opening;
  }

  /** Never creates one, as the name may come from a request that is not authenticated. */
  async find(name: string): Promise<Tenant | undefined> {
    const exists =
      this.#opening.has(name) || (isTenantName(name) && (await listTenants(this.host.settings)).includes(name));
    return exists ? this.ensure(name) : undefined;
  }

  /** Opens those that are not open yet, and creates those that triggers name. One that is damaged holds up no other. */
  async discover(): Promise<void> {
    const named = triggersIn(this.host.catalog).map(({ trigger }) => trigger.tenant);
    for (const name of new Set([...(await listTenants(this.host.settings)), ...named])) {
      const reported = this.#failing.has(name);
      await this.ensure(name).catch((error) => {
        if (!reported && !this.#closed) this.host.log.error({ err: error, tenant: name }, 'A tenant cannot be opened');
      });
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#opening.values());
    await Promise.all(this.open().map((tenant) => tenant.close()));
  }

  async #start(name: string): Promise<Tenant> {
    if (this.#closed) throw new ReweaveError('UNAVAILABLE', 'The server is shutting down.');
    try {
      const tenant = await openTenant(this.host, name);
      this.#open.add(tenant);
      this.#failing.delete(name);
      return tenant;
    } catch (error) {
      this.#opening.delete(name);
      this.#failing.add(name);
      throw error;
    }
  }
}
