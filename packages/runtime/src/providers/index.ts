export { modelFacts } from './catalogue/catalogue.ts';
export { FallbackChainExhaustedError, ProviderFallbackChain } from './chain/fallback-chain.ts';
export type { Route } from './chain/route.ts';
export { classifyProviderError } from './classifier/classify.ts';
export { createModels } from './create-models.ts';
export { examineModel, type ModelFinding } from './examine.ts';
export { splitModelId } from './model-id.ts';
export type * from './models.ts';
export { findLocalModel } from './ollama.ts';
