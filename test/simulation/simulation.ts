import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isFinished, type Workflow } from '@reweave/engine';
import { loadSettings, openStore, type Settings, type Store } from '@reweave/runtime';
import { agentWorkflow, errandWorkflow } from './agents.ts';
import { audit, isAtRest } from './audit.ts';
import { Clients } from './clients.ts';
import { correctableWorkflow, randomWorkflow, refusedWorkflow } from './graphs.ts';
import { planNeighbours } from './neighbours.ts';
import { Process } from './process.ts';
import { backUp, WIPE } from './restore.ts';
import type { Witness } from './witness.ts';
import { World } from './world.ts';

const STORM_MS = 2500;
/** The virtual time in which everything must come to rest once the faults have stopped. */
const CALM_MS = 60_000;

function planTrouble(world: World, clients: Clients): void {
  const { random } = world;
  world.schedule(random.pick([0, 10, 25]), STORM_MS, () => clients.meddle());
  world.schedule(random.pick([0, 0, 6]), STORM_MS, () => clients.replay());
  world.schedule(random.pick([0, 0, 5]), STORM_MS - 100, () => clients.correct());
  world.schedule(random.pick([0, 2, 5]), STORM_MS, () => clients.signal());
  world.schedule(random.pick([0, 0, 1, 2]), STORM_MS / 2, () => random.pick(world.living)?.shutDown());
}

function planStorm(world: World, clients: Clients, written: Workflow, seed: number): void {
  const { random } = world;
  const workflow = seed % 7 < 2 ? { ...written, limit: { runs: seed % 21 === 0 ? 2 : 1 } } : written;
  for (let count = random.between(1, 3); count > 0; count -= 1) new Process(world);
  const start = () => clients.start(workflow, { idempotencyKey: random.pick([undefined, 'one', 'two']) });
  world.schedule(random.between(1, 3), 400, start);
  planTrouble(world, clients);
}

function planCorrections(world: World, clients: Clients, workflow: Workflow, seed: number): void {
  planStorm(world, clients, workflow, seed);
  world.schedule(6, STORM_MS - 100, () => clients.correct());
}

/** The storm, with a backup early in it. That is restored, left alone for a while, and then has a storm of its own. */
async function restoreAfterStorm(world: World, clients: Clients, pass: (ms: number) => Promise<void>): Promise<void> {
  const backupMs = world.random.between(100, 900);
  await pass(backupMs);
  const restore = await backUp(world);
  await pass(STORM_MS + 100 - backupMs);
  if (world.witness.violation) return;
  await restore();
  clients.exchanges.length = 0;
  world.witness.tally('a restore');
  await pass(2 * world.settings.leaseMs);
  planTrouble(world, clients);
}

/** Plays seeds one after another on one SQLite file, which is emptied between them. */
export class Simulation {
  static async open(): Promise<Simulation> {
    const directory = mkdtempSync(join(tmpdir(), 'reweave-simulation-'));
    const config = { lease: '1s', breaker: { cooldown: '1s' } };
    const settings = await loadSettings({ directory, config, env: {} });
    return new Simulation(await openStore(settings, 'default'), settings);
  }

  private constructor(
    private readonly store: Store,
    private readonly settings: Settings,
  ) {}

  async play(seed: number): Promise<Witness> {
    await this.store.database.writing((sql) => sql.script(WIPE));
    const world = new World(seed, this.store, this.settings);
    const { timeline, witness } = world;
    const clients = new Clients(world);
    const isQuiet = () =>
      !clients.isWaiting &&
      world.living.every(({ drivers }) => drivers.runIds.length === 0 && !drivers.isClosing) &&
      [...witness.runs.values()].every((run) => isAtRest(run, world));
    const pass = (durationMs: number) => timeline.pass(durationMs, () => witness.violation !== undefined);
    if (seed % 10 === 0) planNeighbours(world, clients);
    else if (seed % 10 === 3) planCorrections(world, clients, correctableWorkflow(world.random), seed);
    else if (seed % 20 === 7) planStorm(world, clients, agentWorkflow(world.random), seed);
    else if (seed % 20 === 11) planStorm(world, clients, refusedWorkflow(world.random), seed);
    else if (seed % 20 === 17) planCorrections(world, clients, agentWorkflow(world.random), seed);
    else planStorm(world, clients, randomWorkflow(world.random, 'flow'), seed);
    if (seed % 10 === 5) await restoreAfterStorm(world, clients, pass);
    await pass(STORM_MS);
    witness.note('the faults stop');
    world.calm();
    const settle = () => timeline.pass(CALM_MS, () => witness.violation !== undefined || isQuiet());
    await settle();
    // A stored event may not have woken its runs yet, and one that could not be loaded is left alone for 6 s.
    if ([...witness.runs.values()].some(({ state }) => state.index.counts.listening > 0)) await pass(7000);
    await settle();
    if (!witness.violation) await audit(world, clients.exchanges);
    return witness;
  }

  /** One agent in calm weather, but for one crash. It is the same run each time until then. */
  async playErrand(crashAt: number): Promise<Witness> {
    await this.store.database.writing((sql) => sql.script(WIPE));
    const world = new World(1, this.store, this.settings);
    const { timeline, witness } = world;
    const clients = new Clients(world);
    world.calm();
    world.crashIn = crashAt;
    new Process(world);
    clients.start(errandWorkflow(world.random), {});
    const isOver = () =>
      witness.violation !== undefined ||
      (!clients.isWaiting && [...witness.runs.values()].every(({ state }) => isFinished(state.head.status)));
    for (let passedMs = 0; passedMs < CALM_MS && !isOver(); passedMs += 200) {
      await timeline.pass(200, isOver);
      clients.oblige();
    }
    if (!witness.violation) await audit(world, clients.exchanges);
    return witness;
  }

  async close(): Promise<void> {
    await this.store.close();
    rmSync(this.settings.directory, { recursive: true });
  }
}
