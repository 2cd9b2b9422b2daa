export * from './performer.ts';
