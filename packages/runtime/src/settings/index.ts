export { parseDuration } from '../files/units.ts';
export { loadSettings, type SettingsOptions } from './load-settings.ts';
export { fillSecrets } from './secrets.ts';
export * from './settings.ts';
