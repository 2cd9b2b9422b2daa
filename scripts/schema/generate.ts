// Writes the Prisma clients, and the migrations as a module so that a bundle carries them.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { migrationsOf, PROVIDERS, type Provider, prismaSchemaOf, ROOT } from './sources.ts';

const scratch = mkdtempSync(join(tmpdir(), 'reweave-schema-'));

async function generateClient(provider: Provider): Promise<void> {
  const schema = join(scratch, `${provider}.prisma`);
  const generator = `generator client {
    provider = "prisma-client"
    output = "generated/${provider}"
    // It loads in a third of the time, which a short command notices.
    compilerBuild = "small"
    moduleFormat = "esm"
    importFileExtension = "ts"
  }`;
  writeFileSync(schema, `${generator}\n${prismaSchemaOf(provider)}`);
  await execa('prisma', ['generate', '--schema', schema], {
    preferLocal: true,
    cwd: ROOT,
    // Naming a schema engine keeps Prisma from downloading one. Generating never runs it.
    env: { CHECKPOINT_DISABLE: '1', PRISMA_SCHEMA_ENGINE_BINARY: join(import.meta.dirname, 'no-engine.sh') },
  });
}

try {
  await Promise.all(PROVIDERS.map(generateClient));
  const migrations = Object.fromEntries(PROVIDERS.map((provider) => [provider, migrationsOf(provider)]));
  writeFileSync(join(scratch, 'generated/migrations.ts'), `export const MIGRATIONS = ${JSON.stringify(migrations)};\n`);
  cpSync(join(scratch, 'generated'), join(ROOT, 'packages/runtime/src/store/generated'), { recursive: true });
} finally {
  rmSync(scratch, { recursive: true });
}
