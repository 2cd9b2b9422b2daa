export { type Catalog, openCatalog } from './catalog.ts';
export { workflowFiles } from './find-workflow.ts';
export * from './input.ts';
export { inspectWorkflow, loadWorkflow, parseWorkflow } from './load-workflow.ts';
export { parseBudget } from './workflow-file.ts';
