export { findChromium } from '../../scripts/chromium.mjs';
export * from './command.ts';
export * from './documents.ts';
export * from './project.ts';
export * from './served.ts';
