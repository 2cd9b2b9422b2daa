export { type Catalog, openCatalog } from './catalog.ts';
export type { NodeDefinition, SkillDefinition, WorkflowDefinition } from './definition.ts';
export { workflowFiles } from './find-workflow.ts';
export * from './input.ts';
export { type Defined, inspectWorkflow, loadWorkflow, parseDefinition, parseWorkflow } from './load-workflow.ts';
export type { StepContext } from './step-function.ts';
export { parseBudget } from './workflow-file.ts';
