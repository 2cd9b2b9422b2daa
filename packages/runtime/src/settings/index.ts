export { defaultChain } from './built-in.ts';
export { DEFAULT_LIMITS, loadSettings } from './load-settings.ts';
export { fillSecrets } from './secrets.ts';
export * from './settings.ts';
