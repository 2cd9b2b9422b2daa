import { compile, type Read } from './compile.ts';
import { operandsOf, parseCondition } from './parse-condition.ts';

/** The condition must be valid. */
export function conditionReads(condition: string | undefined): Read[] {
  if (condition === undefined) return [];
  return operandsOf(parseCondition(condition)).flatMap(({ template }) => compile(template).reads);
}
