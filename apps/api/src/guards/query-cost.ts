import {
  type DocumentNode,
  type FieldNode,
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLSchema,
  getNamedType,
  getNullableType,
  isListType,
  isObjectType,
  Kind,
  type OperationDefinitionNode,
  type SelectionNode,
  type SelectionSetNode,
  valueFromASTUntyped,
} from 'graphql';
import { DEFAULT_PAGE_SIZE } from '../lists/paging.ts';

/** What a list that has no pages is taken to hold. The allowance bounds those that really are long. */
const USUAL_LIST_LENGTH = 5;
/** A root field, or a page of a list, is a query of its own, which costs more than a field of a row. */
const QUERY_COST = 200;

interface Weight {
  depth: number;
  cost: number;
}

const NOTHING: Weight = { depth: 0, cost: 0 };

const isConnection = (type: GraphQLNamedType | undefined): boolean => type?.name.endsWith('Connection') ?? false;

/** Weighs an operation that has not been validated, in time that follows its length however its fragments nest. */
export function weigh(
  schema: GraphQLSchema,
  document: DocumentNode,
  operation: OperationDefinitionNode,
  given: Record<string, unknown>,
  pageSize: number,
): Weight {
  const fragments = new Map(
    document.definitions.flatMap((node) =>
      node.kind === Kind.FRAGMENT_DEFINITION ? [[node.name.value, node] as const] : [],
    ),
  );
  const defaults = (operation.variableDefinitions ?? []).map(({ variable, defaultValue }) => [
    variable.name.value,
    defaultValue && valueFromASTUntyped(defaultValue),
  ]);
  const variables = { ...Object.fromEntries(defaults), ...given };
  const weighed = new Map<string, Weight>();
  const root = schema.getRootType(operation.operation) ?? undefined;

  function timesOf(node: FieldNode, field: GraphQLField<unknown, unknown>, parent: GraphQLNamedType): number {
    if (!isConnection(getNamedType(field.type))) {
      return isListType(getNullableType(field.type)) && !isConnection(parent) ? USUAL_LIST_LENGTH : 1;
    }
    const sizes = (node.arguments ?? []).filter(({ name }) => name.value === 'first' || name.value === 'last');
    const size = sizes
      .map(({ value }) => valueFromASTUntyped(value, variables))
      .find((value) => typeof value === 'number');
    return Math.max(1, Math.min(size ?? DEFAULT_PAGE_SIZE, pageSize));
  }

  function ofField(node: FieldNode, parent: GraphQLNamedType | undefined): Weight {
    const field = isObjectType(parent) ? parent.getFields()[node.name.value] : undefined;
    const type = field && getNamedType(field.type);
    const inner = node.selectionSet ? ofSet(node.selectionSet, type) : NOTHING;
    // Introspection is deep by nature, and validation bounds it. Each of its fields is read for a hundred types.
    if (!field || !parent)
      return { depth: 1, cost: node.name.value === '__schema' ? 100 * inner.cost : 1 + inner.cost };
    const own = parent === root || isConnection(type) ? QUERY_COST : 1;
    return { depth: 1 + inner.depth, cost: own + timesOf(node, field, parent) * inner.cost };
  }

  function ofSelection(node: SelectionNode, parent: GraphQLNamedType | undefined): Weight {
    if (node.kind === Kind.FIELD) return ofField(node, parent);
    if (node.kind === Kind.INLINE_FRAGMENT) return ofSet(node.selectionSet, parent);
    const fragment = fragments.get(node.name.value);
    if (fragment && !weighed.has(node.name.value)) {
      // A fragment that spreads itself stops here, and validation refuses it.
      weighed.set(node.name.value, NOTHING);
      const on = fragment.typeCondition.name.value;
      weighed.set(node.name.value, ofSet(fragment.selectionSet, on.startsWith('__') ? undefined : schema.getType(on)));
    }
    return weighed.get(node.name.value) ?? NOTHING;
  }

  function ofSet({ selections }: SelectionSetNode, parent: GraphQLNamedType | undefined): Weight {
    return selections
      .map((node) => ofSelection(node, parent))
      .reduce((a, b) => ({ depth: Math.max(a.depth, b.depth), cost: a.cost + b.cost }), NOTHING);
  }

  return ofSet(operation.selectionSet, root);
}
