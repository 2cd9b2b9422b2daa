export * from './backtest/backtest.ts';
export { BACKTEST_OUTCOMES, DIFFERENCE_KINDS, type Difference } from './backtest/compare.ts';
export { type CaseResult, runTests } from './cases/run-tests.ts';
export { writeCase } from './cases/write-case.ts';
export { diffOf } from './diff.ts';
