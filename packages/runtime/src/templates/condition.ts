import { ReweaveError } from '@reweave/engine';
import { quote } from '../files/wording.ts';
import { isTemplate } from './compile.ts';
import { renderJson, type Scope } from './render.ts';

export function renderCondition(condition: string, scope: Scope): boolean {
  const value = renderJson(isTemplate(condition) ? condition : `{{ ${condition} }}`, scope);
  if (typeof value === 'boolean') return value;
  throw new ReweaveError('BAD_USER_INPUT', `The condition ${quote(condition)} is neither true nor false.`);
}
