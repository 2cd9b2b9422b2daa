import { referenceScenarios } from './scenarios.ts';

referenceScenarios({ settings: async () => ({}), serve: (project) => project.serve() });
