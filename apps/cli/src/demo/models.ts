import { type Call, type Reply, type Simulator, startSimulator } from '@reweave/simulator';
import { answer } from './answers.ts';

/** Its fields replace those of the usual answer. */
type Interference = (call: Call) => Reply | undefined | Promise<Reply | undefined>;

/** Simulated providers that can answer the examples' prompts. */
export interface SimulatedModels extends Simulator {
  /** Returns the function that ends it. */
  interfere(interference: Interference): () => void;
}

export async function startModels(typicalLatencyMs = 0): Promise<SimulatedModels> {
  const interferences = new Set<Interference>();
  const simulator = await startSimulator({
    async script(call) {
      const changes = await Promise.all([...interferences].map((interference) => interference(call)));
      return Object.assign({ latencyMs: typicalLatencyMs * (0.5 + call.random) }, answer(call), ...changes);
    },
  });
  return {
    ...simulator,
    interfere(interference) {
      interferences.add(interference);
      return () => interferences.delete(interference);
    },
  };
}
