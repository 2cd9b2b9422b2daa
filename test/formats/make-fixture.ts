// `npx tsx test/formats/make-fixture.ts` writes the fixture of a format as it is released.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { backup, loadSettings, openRuntime, parseWorkflow } from '@reweave/runtime';
import { FORMAT_VERSION } from '../../packages/runtime/src/store/migrate.ts';
import { writeFixture } from './fixture-files.ts';

const directory = mkdtempSync(join(tmpdir(), 'reweave-fixture-'));
const settings = await loadSettings({
  directory,
  config: { retry: { delay: '1ms' } },
  env: { PATH: process.env.PATH },
});
const runtime = await openRuntime({ settings, tenant: 'default' });

async function run(name, nodes, skills = {}) {
  // Its steps must work wherever the fixture is opened, and its escalations must not expire.
  const definition = { skills, nodes, escalation: { timeout: '876000h' } };
  const id = await runtime.runs.start(await parseWorkflow(definition, { name, directory: '/' }, settings));
  await runtime.runs.rested(id);
  return id;
}

const book = { run: ['echo', 'booked'], undo: { run: ['echo', 'cancelled'] } };
const broken = { run: ['false'], idempotent: true };

await run('finished', { load: { ...broken, alternatives: ['mirror'] } }, { mirror: { run: ['echo', 'mirrored'] } });
await run('paused', { book, confirm: { needs: ['book'], run: ['echo', 'confirmed {{ needs.book }}'], approve: true } });
const failed = await run('failed', { book, pay: { ...broken, needs: ['book'] } });
const decision = { by: 'operator', action: 'ABORT' } as const;
await runtime.runs.request(failed, { type: 'resolve', escalationId: `${failed}.e1`, decision });
await runtime.runs.rested(failed);

const { file } = await backup(runtime.store, join(directory, 'backup'));
writeFixture(`format-${FORMAT_VERSION}.db`, readFileSync(file));
await runtime.close();
rmSync(directory, { recursive: true });
