import type { Store } from './store.ts';

export function liveRowsOfPerson({ db }: Store, subject: string): Promise<{ id: string; name: string }[]> {
  return db.token.findMany({ where: { subject, revokedAt: null }, select: { id: true, name: true } });
}

export async function setRoleAndGroups({ db }: Store, id: string, role: string, groups: string[]): Promise<void> {
  await db.token.update({ where: { id }, data: { role, groups: JSON.stringify(groups) } });
}

/** Every name that a person has had, and those of the tokens that they made. */
export async function namesOfPerson({ db }: Store, person: string): Promise<string[]> {
  return (await db.token.findMany({ where: { person }, select: { name: true } })).map(({ name }) => name);
}
