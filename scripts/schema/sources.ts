import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const PROVIDERS = ['sqlite', 'postgresql'] as const;
export type Provider = (typeof PROVIDERS)[number];

export const ROOT = join(import.meta.dirname, '../..');
export const MIGRATIONS = join(ROOT, 'prisma/migrations');

/** How many migrations releases have shipped. Those never change. */
export const RELEASED = 1;

function read(...path: string[]): string {
  return readFileSync(join(...path), 'utf8');
}

/** The provider's own file and the models that both share, as one Prisma schema. */
export function schemaOf(provider: Provider): string {
  const models = readdirSync(join(ROOT, 'prisma/models')).sort();
  return [read(ROOT, `prisma/${provider}.prisma`), ...models.map((file) => read(ROOT, 'prisma/models', file))].join(
    '\n',
  );
}

/** Oldest first. */
export function migrationNames(): string[] {
  return readdirSync(MIGRATIONS)
    .filter((name) => /^\d+_/.test(name))
    .sort();
}

/** The SQL that Prisma wrote for a migration. */
export function tableChanges(name: string, provider: Provider): string {
  return read(MIGRATIONS, name, `${provider}.sql`);
}

/** The files of `data/<number>/`, by name. What follows a line `-- On <provider>:` is for that database alone. */
function dataSteps(name: string, provider: Provider): string[] {
  const folder = join(MIGRATIONS, 'data', name.slice(0, name.indexOf('_')));
  return (existsSync(folder) ? readdirSync(folder).sort() : []).flatMap((file) =>
    read(folder, file)
      .split(new RegExp(`^(?=-- On (?:${PROVIDERS.join('|')}):)`, 'm'))
      .filter((part) => PROVIDERS.every((other) => other === provider || !part.startsWith(`-- On ${other}:`))),
  );
}

export function migrationsOf(provider: Provider): string[] {
  return migrationNames().map((name) => [tableChanges(name, provider), ...dataSteps(name, provider)].join('\n'));
}

/** The schema that a migration left, from which the next one starts. */
export function schemaAfter(name: string, provider: Provider): string {
  return read(MIGRATIONS, name, `${provider}.prisma`);
}
