import { mkdtempSync, rmSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Demo, RunningServer } from '@reweave/api';
import { openCatalog, type Runtime } from '@reweave/runtime';
import open from 'open';
import { startCarrier } from '../demo/carrier.ts';
import type { TourContext } from '../demo/context.ts';
import { type SimulatedModels, startModels } from '../demo/models.ts';
import { NOT_INSTALLED, notesServer } from '../demo/notes-server.ts';
import { demoSettings, SIMULATED_PROVIDERS } from '../demo/settings.ts';
import { tour } from '../demo/tour.ts';
import { EXIT } from '../exit-codes.ts';
import { explainError } from '../explain.ts';
import { stopRequested } from '../signals.ts';
import { type ServerInvocation, startAndAnnounce } from '../start-server.ts';

/** Long enough for a person to see a node run. */
const MODEL_LATENCY_MS = 400;

function temporaryDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'reweave-demo-'));
  process.once('exit', () => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

function controlsOf(models: SimulatedModels): Demo {
  return {
    providers: () => SIMULATED_PROVIDERS.map((name) => ({ name, broken: models.broken.has(name) })),
    setBroken: (name, broken) => (broken ? models.break(name, 'overload') : models.mend(name)),
  };
}

async function contextOf(runtime: Runtime, models: SimulatedModels, hasNotesServer: boolean): Promise<TourContext> {
  const catalog = await openCatalog(runtime.settings);
  // The dot keeps it from being taken for a tenant.
  const folder = join(runtime.settings.dataDirectory, '.files');
  await mkdir(folder, { recursive: true });
  const run: TourContext['run'] = async (workflow, input) => {
    const id = await runtime.runs.start(catalog.get(workflow), { input, startedBy: 'demo' });
    await runtime.runs.rested(id);
    return id;
  };
  return { runtime, catalog, models, folder, hasNotesServer, run };
}

async function openBrowser(server: RunningServer): Promise<void> {
  const hasScreen = process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  // It gets a link of its own, so that the printed one still works if no browser comes up.
  if (hasScreen) await open(await server.signInLink());
}

export async function demoCommand(invocation: ServerInvocation<{ open: boolean }>): Promise<number> {
  const { options, terminal } = invocation;
  if (options.config) terminal.note('The demo has its own settings, and does not read --config.');
  const models = await startModels(MODEL_LATENCY_MS);
  const [carrier, notes] = [await startCarrier(), notesServer()];
  const data = options.data ? resolve(options.data) : temporaryDirectory();
  const settings = await demoSettings({ simulator: models, carrier, notes }, data);
  const stopped = stopRequested(terminal, settings);
  const server = await startAndAnnounce(invocation, { settings, demo: controlsOf(models) }, [
    'This is the demo. Its runs are real and its model providers are simulated. It fills up within a minute.',
    ...(notes.isInstalled ? [] : [NOT_INSTALLED]),
    { text: `Its data is in ${settings.dataDirectory}. Ctrl-C stops it.`, style: 'dim' },
  ]);

  let isStopping = false;
  const report = (error: unknown): void => {
    if (!isStopping) terminal.note(explainError(error).message);
  };
  void tour(await contextOf(await server.runtimeOf(options.tenant), models, notes.isInstalled), report);
  if (options.open) openBrowser(server).catch(report);

  await stopped;
  isStopping = true;
  await server.close();
  carrier.close();
  await models.close();
  return EXIT.completed;
}
