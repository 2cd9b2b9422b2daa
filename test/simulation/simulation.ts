import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadSettings, openStore, type Settings, type Store } from '@reweave/runtime';
import { TABLES } from '../../packages/runtime/src/store/commit-rules.ts';
import { audit, isAtRest } from './audit.ts';
import { Clients } from './clients.ts';
import { randomWorkflow } from './graphs.ts';
import { Process } from './process.ts';
import type { Witness } from './witness.ts';
import { World } from './world.ts';

const STORM_MS = 2500;
/** The virtual time in which everything must come to rest once the faults have stopped. */
const CALM_MS = 60_000;
const WIPE = ['Run', 'RunRequest', ...TABLES].map((table) => `DELETE FROM "${table}"`).join('; ');

function planStorm(world: World, clients: Clients): void {
  const { random, timeline } = world;
  const schedule = (count: number, withinMs: number, happen: () => void) => {
    for (let made = 0; made < count; made += 1) timeline.after(random.between(0, withinMs), happen);
  };
  for (let count = random.between(1, 3); count > 0; count -= 1) new Process(world);
  const workflow = randomWorkflow(random, 'flow');
  schedule(random.between(1, 3), 400, () => clients.start(workflow, random.pick([undefined, 'one', 'two'])));
  schedule(random.pick([0, 10, 25]), STORM_MS, () => clients.meddle());
  schedule(random.pick([0, 0, 1, 2]), STORM_MS / 2, () => random.pick(world.living)?.shutDown());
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
      world.living.every(({ fleet }) => fleet.runIds.length === 0 && !fleet.isClosing) &&
      [...witness.runs.values()].every(isAtRest);
    planStorm(world, clients);
    await timeline.pass(STORM_MS, () => witness.violation !== undefined);
    witness.note('the faults stop');
    world.calm();
    await timeline.pass(CALM_MS, () => witness.violation !== undefined || isQuiet());
    if (!witness.violation) await audit(world, clients.exchanges);
    return witness;
  }

  async close(): Promise<void> {
    await this.store.close();
    rmSync(this.settings.directory, { recursive: true });
  }
}
