import { RealBreakers } from './breakers.ts';
import type { Clients } from './clients.ts';
import { randomWorkflow } from './graphs.ts';
import { Process } from './process.ts';
import type { World } from './world.ts';

/** Nothing is wrong but the input of the first runs, so each later run must complete as if it were alone. */
export function planNeighbours(world: World, clients: Clients): void {
  const { random, timeline, witness } = world;
  const breakers = new RealBreakers();
  world.sharedBreakers = breakers;
  world.calm();
  new Process(world);
  const drawn = randomWorkflow(random, 'flow', 0);
  const nodes = drawn.nodes
    .slice(0, 3)
    .map(({ with: flaw, split, approve, ...node }) => ({ ...node, ...(random.chance(0.4) && { optional: true }) }));
  const workflow = { ...drawn, nodes, budget: {}, repair: 'auto' as const };
  const { id: at, check } = random.pick(nodes);
  world.schedule(5, 100, () => clients.start(workflow, { input: { at, isRejected: check !== undefined } }));
  timeline.after(random.between(200, 2000), () =>
    world.schedule(2, 300, () => {
      if (breakers.isAnyOpen) witness.tally('a good run meets an open breaker');
      clients.start(workflow, { input: { at, isGood: true, stumbles: random.chance(0.5) } });
    }),
  );
}
