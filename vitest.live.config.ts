import { defineConfig } from 'vitest/config';
import { base } from './vitest.config.ts';

// These download programs and weights once, and wait for real models. Each case is listed, also those that are skipped.
export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ['test/live/**/*.test.ts'],
    reporters: ['verbose'],
    maxWorkers: 1,
    testTimeout: 600_000,
    hookTimeout: 1_800_000,
  },
});
