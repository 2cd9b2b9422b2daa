import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The build that Node gives Apollo and Pothos. Vite would pick another, and graphql refuses to meet a copy of itself.
  resolve: { alias: [{ find: /^graphql$/, replacement: 'graphql/index.js' }] },
  test: {
    include: ['{packages,apps}/*/src/**/*.test.{ts,tsx}', 'test/**/*.test.ts'],
    exclude: ['test/cluster/**', 'test/live/**'],
    // Vitest would keep a core free, but many of these tests wait on other processes.
    maxWorkers: availableParallelism(),
    // Generous, as no test asserts a time: these only stop one that hangs.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
});
