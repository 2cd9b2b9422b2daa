import type { NextConfig } from 'next';

const config: NextConfig = {
  output: 'export',
  trailingSlash: true,
  // The `typecheck` script does this, once, and keeps the build short.
  typescript: { ignoreBuildErrors: true },
};

export default config;
