import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const PROVIDERS = ['sqlite', 'postgresql'] as const;
export type Provider = (typeof PROVIDERS)[number];

export const ROOT = join(import.meta.dirname, '../..');
export const MIGRATIONS = 'prisma/migrations';

/** How many migrations releases have shipped. Those never change. */
export const RELEASED = 1;

/** The repository's files in one version. Paths are from its root. */
export interface SourceTree {
  read(path: string): string;
  list(folder: string): string[];
}

const CURRENT: SourceTree = {
  read: (path) => readFileSync(join(ROOT, path), 'utf8'),
  list: (folder) => (existsSync(join(ROOT, folder)) ? readdirSync(join(ROOT, folder)).sort() : []),
};

/** The provider's own file and the models that both share, as one Prisma schema. */
export function prismaSchemaOf(provider: Provider, { read, list }: SourceTree = CURRENT): string {
  const models = list('prisma/models').map((file) => `prisma/models/${file}`);
  return [`prisma/${provider}.prisma`, ...models].map(read).join('\n');
}

/** Oldest first. */
export function migrationNames({ list }: SourceTree = CURRENT): string[] {
  return list(MIGRATIONS).filter((name) => /^\d+_/.test(name));
}

/** The SQL that Prisma wrote for a migration. */
export function tableChanges(name: string, provider: Provider): string {
  return CURRENT.read(`${MIGRATIONS}/${name}/${provider}.sql`);
}

/** The files of `data/<number>/`, by name. What follows a line `-- On <provider>:` is for that database alone. */
function dataSteps(name: string, provider: Provider): string[] {
  const folder = `${MIGRATIONS}/data/${name.slice(0, name.indexOf('_'))}`;
  return CURRENT.list(folder).flatMap((file) =>
    CURRENT.read(`${folder}/${file}`)
      .split(new RegExp(`^(?=-- On (?:${PROVIDERS.join('|')}):)`, 'm'))
      .filter((part) => PROVIDERS.every((other) => other === provider || !part.startsWith(`-- On ${other}:`))),
  );
}

export function migrationsOf(provider: Provider): string[] {
  return migrationNames().map((name) => [tableChanges(name, provider), ...dataSteps(name, provider)].join('\n'));
}
