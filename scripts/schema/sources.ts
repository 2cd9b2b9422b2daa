import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const PROVIDERS = ['sqlite', 'postgresql'] as const;
export type Provider = (typeof PROVIDERS)[number];

export const ROOT = join(import.meta.dirname, '../..');
export const MIGRATIONS = join(ROOT, 'prisma/migrations');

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
  return readdirSync(MIGRATIONS).sort();
}

export function migrationsOf(provider: Provider): string[] {
  return migrationNames().map((name) => read(MIGRATIONS, name, `${provider}.sql`));
}

/** The schema that a migration left, from which the next one starts. */
export function schemaAfter(name: string, provider: Provider): string {
  return read(MIGRATIONS, name, `${provider}.prisma`);
}
