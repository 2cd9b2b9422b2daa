import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import {
  bindMigrationAwareSqlAdapterFactory,
  type SqlMigrationAwareDriverAdapterFactory,
} from '@prisma/driver-adapter-utils';
import type { DiffTarget } from '@prisma/schema-engine-wasm';
import * as bindings from '@prisma/schema-engine-wasm/schema_engine_bg';

// The package's own entry imports the .wasm file as a module, which Node 20 does only behind a flag.
const wasmFile = createRequire(import.meta.url)
  .resolve('@prisma/schema-engine-wasm/schema_engine_bg')
  .replace(/js$/, 'wasm');
const { instance } = await WebAssembly.instantiate(readFileSync(wasmFile), { './schema_engine_bg.js': bindings });
bindings.__wbg_set_wasm(instance.exports);
instance.exports.__wbindgen_start();

function files(content: string): { files: { path: string; content: string }[] } {
  return { files: [{ path: 'schema.prisma', content }] };
}

/** The SQL that leads to the schema `to`: from an earlier schema, or from the adapter's database. */
export async function diff(
  adapter: SqlMigrationAwareDriverAdapterFactory,
  from: { schema: string } | 'database',
  to: string,
): Promise<string> {
  const source: DiffTarget =
    from === 'database'
      ? { tag: 'schemaDatasource', configDir: '.', ...files(to) }
      : { tag: 'schemaDatamodel', ...files(from.schema) };
  const engine = await bindings.SchemaEngine.new(
    { datamodels: [['schema.prisma', to]] },
    () => {},
    bindMigrationAwareSqlAdapterFactory(adapter),
  );
  const { exitCode, stdout } = await engine.diff({
    from: source,
    to: { tag: 'schemaDatamodel', ...files(to) },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  return exitCode === 0 ? '' : stdout;
}
