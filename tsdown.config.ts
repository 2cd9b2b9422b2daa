import { defineConfig, type UserConfig } from 'tsdown';

// The workspaces are inlined, and the root package's dependencies stay imports.
const shared = {
  platform: 'node',
  target: 'node20.19',
  fixedExtension: false,
  report: false,
  // A third-party module in the bundle is a dependency that package.json forgot.
  deps: { onlyBundle: [] },
} satisfies UserConfig;

const library = 'apps/cli/src/library.ts';

export default defineConfig([
  {
    ...shared,
    name: 'server',
    entry: {
      reweave: 'apps/cli/src/main.ts',
      library,
      // The threads of `call` steps load this by its path.
      'call-thread': 'packages/runtime/src/actions/threads/call-thread.js',
      // A large workflow file is read by this, in a thread.
      'load-thread': 'packages/runtime/src/workflows/load-thread.ts',
      // A cluster's worker loads these two by their paths.
      'poller-thread': 'packages/cluster/src/poller-thread.ts',
      workflow: 'packages/cluster/src/workflow.ts',
    },
    outDir: '.build/server',
    dts: false,
  },
  // Unless it is eager, TypeScript takes the other workspaces for installed packages and emits nothing for them.
  { ...shared, name: 'types', entry: { library }, outDir: '.build/types', dts: { emitDtsOnly: true, eager: true } },
]);
