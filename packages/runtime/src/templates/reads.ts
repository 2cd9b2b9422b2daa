import { allNodes, type Path, stringifyJson, type TemplateRead, type Workflow } from '@reweave/engine';
import { eachText } from '../values/json-values.ts';
import { isTemplate, type Read } from './compile.ts';
import { operandsOf, parseCondition } from './parse-condition.ts';
import { readsInTemplate } from './plain-reads.ts';

/** What the templates anywhere in a value read. Text that is no valid template reads nothing. */
export function readsOf(value: unknown, mentioning = ''): Read[] {
  const reads: Read[][] = [];
  eachText(value, (text) => {
    if (!isTemplate(text) || !text.includes(mentioning)) return;
    try {
      reads.push(readsInTemplate(text));
    } catch {
      // A description or a default may hold braces. A real template's fault is reported where it is checked or rendered.
    }
  });
  return reads.flat();
}

const BARE_PATH = /^\{\{-?\s*[\w-]+(\.[\w-]+|\[(\d+|"[^"]*"|'[^']*')\])*\s*-?\}\}$/;
const LABELLED = /([\w-]{1,64})["']?\s?[=:]\s?["']?(\{\{.*?\}\})/g;

export function templateReads(template: string): TemplateRead[] {
  const labels = new Map(
    [...template.matchAll(LABELLED)].flatMap(([, label, expression]) =>
      readsOf(expression).map(({ path }) => [String(path), label] as const),
    ),
  );
  const isCopy = BARE_PATH.test(template);
  return readsOf(template).map(({ path }) => ({ path, isCopy, label: labels.get(String(path)) }));
}

/** The condition must be valid. */
export function conditionReads(condition: string | undefined): Read[] {
  return condition === undefined ? [] : readsOf(operandsOf(parseCondition(condition)).map(({ template }) => template));
}

export function conditionPaths(condition: string): Path[] {
  return conditionReads(condition).map(({ path }) => path);
}

export function mentions(value: unknown, name: string): boolean {
  return readsOf(value, name).some((read) => read.name === name);
}

/** A condition is no template as it stands: its operands are. */
function operandsIn({ nodes, files = {} }: Workflow): string[] {
  const conditions = [...allNodes(nodes)].flatMap(({ if: condition, approve, method: { action } }) => [
    condition,
    approve?.if,
    action.type === 'repeat' ? action.until : undefined,
  ]);
  const operands = conditions.flatMap((condition) => (condition ? operandsOf(parseCondition(condition)) : []));
  return [...operands.map(({ template }) => template), ...Object.values(files).flatMap(operandsIn)];
}

const secretsByWorkflow = new WeakMap<Workflow, Set<string>>();

/** The only secrets that a run of this workflow can read. */
export function secretsReadBy(workflow: Workflow): Set<string> {
  let names = secretsByWorkflow.get(workflow);
  if (!names) {
    const templates = [workflow.nodes, workflow.skills, workflow.output, workflow.files];
    const reads = stringifyJson(templates).includes('secrets')
      ? readsOf([templates, operandsIn(workflow)], 'secrets')
      : [];
    names = new Set(reads.flatMap(({ name, key }) => (name === 'secrets' && key ? [key] : [])));
    secretsByWorkflow.set(workflow, names);
  }
  return names;
}
