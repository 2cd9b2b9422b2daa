export type { Call, Fault, Reply, Script, ScriptedToolCall } from './script.ts';
export { FAULTS } from './script.ts';
export { type Simulator, type SimulatorOptions, startSimulator } from './simulator.ts';
