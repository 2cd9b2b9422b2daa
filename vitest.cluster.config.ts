import { defineConfig } from 'vitest/config';
import base from './vitest.config.ts';

// These start real servers, from programs on the PATH.
export default defineConfig({ ...base, test: { ...base.test, include: ['test/cluster/**/*.test.ts'], exclude: [] } });
