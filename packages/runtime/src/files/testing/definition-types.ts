const HEAD = `// Printed from the workflow's JSON Schema by files/editor-schemas.test.ts. Do not edit.
import type { StepFunction } from './step-function.ts';
`;
const PARAMETERS = '<NodeId extends string = string, SkillName extends string = string>';
const NAMES = { nodes: 'Node', skills: 'Skill', check: 'Action', merge: 'Action', by: 'Approvers' };
const EXTENSIONS = `  [extension: \`x-\${string}\`]: unknown;\n`;
/** A file may leave the quotes off any text that looks like a number. A program has a use for that only in these. */
const TAKE_NUMBERS = ['env', 'headers'];

/** What a program may write in these fields, where the types can say more than a schema. */
const listOf = (type) => `${type} | readonly ${type}[]`;
const OF_NODE = {
  needs: listOf('NodeId'),
  needsAny: listOf('NodeId'),
  skill: 'SkillName',
  alternatives: listOf('SkillName'),
  nodes: 'Record<string, NodeDefinition<string, SkillName>>',
};
const OF_WORKFLOW = {
  nodes: 'Record<NodeId, NodeDefinition<NoInfer<NodeId>, NoInfer<SkillName>>>',
  skills: 'Record<SkillName, SkillDefinition>',
};

const capitalized = (word) => word[0].toUpperCase() + word.slice(1);

/** The TypeScript types of a workflow's definition, with the schema's descriptions as their comments. */
export function definitionTypes(workflow) {
  const declarations = [];
  const namesByBody = new Map();

  function bodyOf({ properties, required = [], patternProperties }, owner, overrides = {}) {
    const lines = Object.entries(properties).map(([key, field]) => {
      const type = overrides[key] ?? (key === 'call' ? 'string | StepFunction' : typeOf(field, key, owner));
      const comment = field.description ? `  /** ${field.description.replaceAll('*/', '*\\/')} */\n` : '';
      return `${comment}  ${key}${required.includes(key) ? '' : '?'}: ${type};\n`;
    });
    return `{\n${lines.join('')}${patternProperties ? EXTENSIONS : ''}}`;
  }

  /** Mappings with the same fields share a name. One whose key is taken goes by its owner's name, or a number. */
  function declare(schema, key, owner) {
    const word = NAMES[key] ?? capitalized(key === 'triggers' ? schema.required[0] : key);
    const body = bodyOf(schema, word);
    if (namesByBody.has(body)) return namesByBody.get(body);
    const taken = [...namesByBody.values()];
    const name = [word, owner + word, word + taken.length]
      .map((stem) => `${stem}Definition`)
      .find((candidate) => !taken.includes(candidate));
    namesByBody.set(body, name);
    declarations.push(`export interface ${name} ${body}`);
    return name;
  }

  function alternativesOf(schema, key, owner) {
    const { type = 'unknown', anyOf, items, additionalProperties: values = {} } = schema;
    if (anyOf) return anyOf.flatMap((one) => alternativesOf(one, key, owner)).filter((one) => one !== 'unknown');
    if ('const' in schema || schema.enum) return (schema.enum ?? [schema.const]).map((one) => JSON.stringify(one));
    if (schema.properties) return [declare(schema, key, owner)];
    if (type === 'array') return [`ReadonlyArray<${typeOf(items, key, owner)}>`];
    if (type === 'object') return [`Record<string, ${typeOf(values, key, owner)}>`];
    const names = [type].flat().map((name) => (name === 'integer' ? 'number' : name));
    return names.includes('string') && names.includes('boolean') && !TAKE_NUMBERS.includes(key) ? ['string'] : names;
  }

  function typeOf(schema, key, owner) {
    return [...new Set(alternativesOf(schema, key, owner))].join(' | ');
  }

  const { nodes, skills } = workflow.properties;
  const main = [
    `export interface WorkflowDefinition${PARAMETERS} ${bodyOf(workflow, 'Workflow', OF_WORKFLOW)}`,
    `export interface NodeDefinition${PARAMETERS} ${bodyOf(nodes.additionalProperties, 'Node', OF_NODE)}`,
    `export interface SkillDefinition ${bodyOf(skills.additionalProperties, 'Skill')}`,
  ];
  return `${HEAD}\n${[...main, ...declarations].join('\n\n')}\n`;
}
