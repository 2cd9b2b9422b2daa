import { randomBytes } from 'node:crypto';
import { sha256 } from '../store/chain.ts';

const CREDENTIAL = /^rw_(.+)_[0-9a-f]{48}$/;

export function newSecret(): string {
  return randomBytes(24).toString('hex');
}

/** A secret has 192 random bits, so a fast hash is enough: there is nothing to guess. */
export function digest(secret: string): string {
  return sha256(secret);
}

/** A credential names its tenant, so that a server looks for it in one database only. */
export function newCredential(tenant: string): string {
  return `rw_${tenant}_${newSecret()}`;
}

/** The tenant that a credential claims to be from. That tenant may not exist. */
export function tenantOf(credential: string): string | undefined {
  return CREDENTIAL.exec(credential)?.[1];
}
