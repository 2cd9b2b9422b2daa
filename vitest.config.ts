import { availableParallelism } from 'node:os';
import { defineConfig, type ViteUserConfig } from 'vitest/config';

/** They count what the whole process parses, keeps or prints. */
const ALONE = [
  'packages/runtime/src/values/large-value.test.ts',
  'packages/runtime/src/providers/provider-types.test.ts',
  'test/safety/large-values.test.ts',
];

export const base = {
  // The build that Node gives Apollo and Pothos. Vite would pick another, and graphql refuses to meet a copy of itself.
  resolve: { alias: [{ find: /^graphql$/, replacement: 'graphql/index.js' }] },
  test: {
    // Vitest would keep a core free, but many of these tests wait on other processes.
    maxWorkers: availableParallelism(),
    // Generous, as no test asserts a time: these only stop one that hangs.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
} satisfies ViteUserConfig;

export default defineConfig({
  ...base,
  test: {
    ...base.test,
    projects: [
      {
        extends: true,
        test: {
          name: 'together',
          include: ['{packages,apps}/*/src/**/*.test.{ts,tsx}', 'test/**/*.test.ts'],
          exclude: ['test/cluster/**', 'test/live/**', ...ALONE],
          // Loading the product anew for each file would take a seventh of the time. So a test puts back what it changes.
          isolate: false,
        },
      },
      { extends: true, test: { name: 'alone', include: ALONE } },
    ],
  },
});
