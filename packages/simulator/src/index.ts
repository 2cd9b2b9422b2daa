export type { Call, Fault, Reply, Script } from './script.ts';
export { FAULTS } from './script.ts';
export { type Simulator, startSimulator } from './simulator.ts';
