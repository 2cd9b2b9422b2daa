export { type Catalog, openCatalog, workflowFiles } from './catalog.ts';
export * from './input.ts';
export { inspectWorkflow, loadWorkflow, parseWorkflow } from './load-workflow.ts';
export { parseBudget } from './workflow-file.ts';
