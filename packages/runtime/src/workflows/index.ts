export { type Catalog, openCatalog } from './catalog.ts';
export { acceptInput, readInput, readsInput } from './input.ts';
export { loadWorkflow, parseWorkflow } from './load-workflow.ts';
export { parseBudget } from './workflow-file.ts';
