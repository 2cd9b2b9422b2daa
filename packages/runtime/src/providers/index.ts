export { modelFacts } from './catalogue/catalogue.ts';
export { splitModelId } from './model-id.ts';
export * from './models.ts';
