import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import compression from 'compression';
import express, { type Response, type Router } from 'express';

const INLINE_SCRIPT = /<script(?![^>]*\ssrc=)[^>]*>([\s\S]*?)<\/script>/gi;

/** The page's own inline scripts may run, by their hashes, and no other. Graphs and editors set styles inline. */
function policyFor(html: string): string {
  const scripts = new Set([...html.matchAll(INLINE_SCRIPT)].map(([, script = '']) => script.replace(/\r\n?/g, '\n')));
  const hashes = [...scripts].map((script) => `'sha256-${createHash('sha256').update(script).digest('base64')}'`);
  return [
    "default-src 'self'",
    ["script-src 'self'", ...hashes].join(' '),
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "font-src 'self' data:",
    "worker-src 'self' blob:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join('; ');
}

function setHeaders(response: Response, file: string): void {
  const isFingerprinted = file.includes(`${sep}_next${sep}static${sep}`);
  response.set('cache-control', isFingerprinted ? 'public, max-age=31536000, immutable' : 'no-cache');
  // A worker's script is governed by the policy that it is served with.
  response.set('content-security-policy', policyFor(file.endsWith('.html') ? readFileSync(file, 'utf8') : ''));
}

/** Serves the console's static export. Its pages hold no data, so they need no token. */
export function consoleRoutes(directory: string): Router {
  const notFound = join(directory, '404.html');
  return express
    .Router()
    .use(compression(), express.static(directory, { setHeaders }))
    .get('/{*page}', (_, response, next) => {
      if (!existsSync(notFound)) return next();
      setHeaders(response, notFound);
      response.status(404).type('html').send(readFileSync(notFound));
    });
}
