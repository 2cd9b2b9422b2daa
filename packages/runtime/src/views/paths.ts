import { ownerIdOf } from '@reweave/engine';

/** The node that this one runs in, for where there is only an id. A helper has its owner's. */
export function parentIdOf(id: string): string | undefined {
  const owner = ownerIdOf(id);
  const end = Math.max(owner.lastIndexOf('/'), owner.lastIndexOf('['));
  return end < 0 ? undefined : owner.slice(0, end);
}
