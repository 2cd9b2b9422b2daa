import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createToken, openStore, type Store } from '@reweave/runtime';
import { audit } from './audit.ts';
import { Load } from './load.ts';
import { Servers } from './servers.ts';
import { startService } from './service.ts';
import { workflowsFor } from './workflows.ts';

const SETTLE_MS = 60_000;

function writeProject(workflows: object): string {
  const directory = mkdtempSync(join(tmpdir(), 'reweave-torture-'));
  mkdirSync(join(directory, 'workflows'));
  for (const [name, definition] of Object.entries(workflows))
    writeFileSync(join(directory, 'workflows', `${name}.json`), JSON.stringify(definition));
  return directory;
}

async function settle({ database }: Store): Promise<void> {
  const unfinished = 'SELECT 1 FROM "Run" WHERE "finishedAt" IS NULL LIMIT 1';
  const deadline = Date.now() + SETTLE_MS;
  while (Date.now() < deadline && (await database.query(unfinished)).length > 0) await sleep(100);
}

/** Kills two servers under load, on default settings, and lets a last one finish. Data that has problems is kept. */
export async function torture(kills: number, signal?: AbortSignal) {
  const service = await startService();
  const workflows = workflowsFor(service.url);
  const directory = writeProject(workflows);
  const store = await openStore({ dataDirectory: join(directory, '.reweave') }, 'default');
  const { secret } = await createToken(store, 'default', { name: 'load', role: 'ADMIN', by: 'torture' });
  const servers = new Servers(directory, secret);
  const load = new Load(servers, store);
  const starting = Promise.all(Object.keys(workflows).map((name) => load.startRuns(name)));
  const approving = load.approve();
  try {
    await Promise.all([servers.torment(kills, signal), servers.torment(kills, signal)]);
    load.isStarting = false;
    await servers.start().listening;
    await starting;
    await settle(store);
  } finally {
    load.isApproving = false;
    await servers.stop('SIGKILL');
    await Promise.all([starting, approving, ...load.events]);
    service.close();
  }
  const { figures, problems } = await audit(store, load, service.calls);
  problems.push(...load.refusals, ...servers.errors);
  await store.close();
  if (problems.length === 0) rmSync(directory, { recursive: true });
  return { figures: { kills: servers.kills, ...figures }, problems, directory };
}
