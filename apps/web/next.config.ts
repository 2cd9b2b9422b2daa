import type { NextConfig } from 'next';

const config: NextConfig = {
  output: 'export',
  trailingSlash: true,
  // A link that is followed while the server is down waits for it, and does not end at the browser's error page.
  experimental: { useOffline: true },
  // The `typecheck` script does this, once, and keeps the build short.
  typescript: { ignoreBuildErrors: true },
};

export default config;
