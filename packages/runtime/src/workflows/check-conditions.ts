import type { FieldPath } from '../files/problems.ts';
import { messageOf } from '../files/wording.ts';
import { isExpression } from '../templates/compile.ts';
import { canCompare, comparisonAdvice, type Kind } from '../templates/kinds.ts';
import { type Condition, operandsOf, parseCondition } from '../templates/parse-condition.ts';
import { readsInTemplate } from '../templates/plain-reads.ts';
import { checkReads, checkTemplates, ofTheAction } from './check-templates.ts';
import { type Readable, shapeGivenBy, withNames, withOutput } from './readable.ts';
import type { Reading } from './reading.ts';
import { kindIn } from './shapes.ts';
import type { NodeFile } from './workflow-file.ts';

const LITERALS: [RegExp, Kind][] = [
  [/^("[^"]*"|'[^']*')$/, 'text'],
  [/^-?\d+(\.\d+)?$/, 'a number'],
  [/^(true|false)$/, 'true or false'],
];

/** `outside` is what the node as a whole can read, and `inside` what each of its items and rounds can. */
export function checkControl(
  written: NodeFile,
  at: FieldPath,
  { outside, inside }: Record<'outside' | 'inside', Readable>,
  reading: Reading,
): void {
  checkCondition(written.if, [...at, 'if'], outside, reading);
  checkList(written.each, [...at, 'each'], outside, reading);
  const afterRound = withNames(withOutput(inside, written), 'output');
  checkCondition(written.repeat?.until, [...at, 'repeat', 'until'], afterRound, reading);
}

export function checkApproval({ approve }: NodeFile, at: FieldPath, readable: Readable, reading: Reading): void {
  if (typeof approve !== 'object') return;
  checkCondition(approve.if, [...at, 'approve', 'if'], ofTheAction(readable), reading);
  checkTemplates(approve.title, [...at, 'approve', 'title'], ofTheAction(readable), reading);
}

function checkList(each: NodeFile['each'], at: FieldPath, readable: Readable, reading: Reading): void {
  checkTemplates(each, at, readable, reading);
  if (typeof each !== 'string') return;
  const kind = isExpression(each) ? kindIn(shapeGivenBy(each, readable)) : 'text';
  if (kind && kind !== 'a list')
    reading.problems.add(
      at,
      `each needs a list, and this gives ${kind}. Write one expression, as in "{{ input.items }}".`,
    );
}

export function checkCondition(written: string | undefined, at: FieldPath, readable: Readable, reading: Reading): void {
  if (written === undefined) return;
  try {
    const condition = parseCondition(written);
    for (const { template } of operandsOf(condition)) checkReads(readsInTemplate(template), at, readable, reading);
    for (const guess of guessesIn(condition, true, readable)) reading.problems.add(at, guess);
  } catch (error) {
    reading.problems.add(at, messageOf(error));
  }
}

function kindOfPart(part: Condition, readable: Readable): Kind | undefined {
  if (part.type !== 'operand') return 'true or false';
  return LITERALS.find(([form]) => form.test(part.source))?.[1] ?? kindIn(shapeGivenBy(part.template, readable));
}

/** Where the literals and the schemas show that it could never be answered. */
function* guessesIn(condition: Condition, isTruthValue: boolean, readable: Readable): Generator<string> {
  const kind = kindOfPart(condition, readable);
  if (isTruthValue && kind && kind !== 'true or false')
    yield `${condition.source} is ${kind}, which is neither true nor false. Compare it with something.`;
  if (condition.type === 'operand') return;
  for (const part of condition.parts) yield* guessesIn(part, condition.type !== 'compare', readable);
  if (condition.type !== 'compare') return;
  const [left, right] = condition.parts.map((part) => kindOfPart(part, readable));
  if (left && right && !canCompare(left, condition.operator, right))
    yield `${condition.source} compares ${left} with ${right}, which would be a guess.${comparisonAdvice(left, right)}`;
}
