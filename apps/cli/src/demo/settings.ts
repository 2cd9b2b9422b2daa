import { loadSettings, type Settings } from '@reweave/runtime';
import type { Simulator } from '@reweave/simulator';
import { shipped } from '../installation.ts';
import type { Carrier } from './carrier.ts';
import type { NotesServer } from './notes-server.ts';

export const SIMULATED_PROVIDERS = ['anthropic', 'openai', 'google'];

/** What the examples' programs need of the environment. No key is among them. */
const INHERITED = ['PATH', 'HOME', 'TMPDIR', 'TEMP', 'SystemRoot', 'PATHEXT'];

/** What the examples call. All of it runs on this machine. */
interface DemoServices {
  simulator: Simulator;
  carrier: Carrier;
  notes: NotesServer;
}

/** The examples' settings, with the simulator as the only provider that there is. */
export async function demoSettings({ simulator, carrier, notes }: DemoServices, data: string): Promise<Settings> {
  const env = {
    ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
    SIMULATED_KEY: 'simulated-key',
  };
  const simulated = (name: string): object => ({
    baseUrl: simulator.baseUrl(name),
    apiKeyEnv: 'SIMULATED_KEY',
    simulated: true,
  });
  const config = {
    vars: { carrier: carrier.url },
    mcp: { notes: { run: notes.run } },
    providers: Object.fromEntries(SIMULATED_PROVIDERS.map((name) => [name, simulated(name)])),
    fallback: ['anthropic/claude-sonnet-5-5', 'openai/gpt-6.1-sol', 'google/gemini-3.8-flash'],
    reviewers: ['openai/gpt-6.1-sol', 'google/gemini-3.8-flash'],
  };
  const settings = await loadSettings({ directory: shipped('examples'), config, data, env });
  // Loading adds the built-in providers, and any `.env` that was put beside the examples to try them for real.
  return { ...settings, env, providers: new Map([...settings.providers].filter(([, { simulated }]) => simulated)) };
}
