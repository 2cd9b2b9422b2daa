import { defineConfig } from 'vitest/config';
import { base } from './vitest.config.ts';

// These start real servers, from programs on the PATH, and a cluster is seven processes.
export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ['test/cluster/**/*.test.ts'],
    maxWorkers: 1,
    testTimeout: 240_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 90_000, interval: 100 } },
  },
});
