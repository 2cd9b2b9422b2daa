import { isJsonObject, ReweaveError } from '@reweave/engine';
import { checkNesting, type Limits } from '@reweave/runtime';
import {
  type DocumentNode,
  type GraphQLSchema,
  getOperationAST,
  Lexer,
  type OperationTypeNode,
  parse,
  Source,
  TokenKind,
} from 'graphql';
import { weigh } from './query-cost.ts';

const MOST_TOKENS = 10_000;
/** Validation compares every two fields of one name. */
const MOST_OF_ONE_NAME = 250;
/** The levels that an input object adds around a JSON value in it. */
const ENVELOPE_LEVELS = 3;

interface CheckedRequest {
  document: DocumentNode;
  type: OperationTypeNode;
}

function exceeded(message: string): ReweaveError {
  return new ReweaveError('LIMIT_EXCEEDED', message);
}

/** Bounds what the parser and the validator will have to do, by reading no more than the first tokens. */
function checkText(source: Source, { nesting, queryDepth }: Limits): void {
  const lexer = new Lexer(source);
  const uses = new Map<string, number>();
  let depth = 0;
  for (let count = 1; lexer.advance().kind !== TokenKind.EOF; count += 1) {
    const { kind, value } = lexer.token;
    if (count > MOST_TOKENS) throw exceeded(`The query is over ${MOST_TOKENS} tokens long. Pass values as variables.`);
    if (kind === TokenKind.BRACE_L || kind === TokenKind.BRACKET_L) depth += 1;
    if (kind === TokenKind.BRACE_R || kind === TokenKind.BRACKET_R) depth -= 1;
    if (depth > nesting + queryDepth) throw exceeded('The query is nested too deeply (the setting limits.queryDepth).');
    if (kind !== TokenKind.NAME) continue;
    uses.set(value, (uses.get(value) ?? 0) + 1);
    if ((uses.get(value) ?? 0) > MOST_OF_ONE_NAME) {
      throw exceeded(`The query uses the name "${value}" over ${MOST_OF_ONE_NAME} times. Split it, or use variables.`);
    }
  }
}

/** Refuses a request that is malformed or past a limit, before any costly work. It is the same for HTTP and WebSockets. */
export function checkRequest(schema: GraphQLSchema, limits: Limits, request: unknown): CheckedRequest {
  const { query, operationName = null, variables = null } = isJsonObject(request) ? request : {};
  if (
    typeof query !== 'string' ||
    (variables !== null && !isJsonObject(variables)) ||
    (operationName !== null && typeof operationName !== 'string')
  ) {
    throw new ReweaveError(
      'BAD_USER_INPUT',
      'Send one JSON object, as application/json: { "query": "…", "variables": { … } }.',
    );
  }
  try {
    checkNesting(variables, 'A variable', { ...limits, nesting: limits.nesting + ENVELOPE_LEVELS });
  } catch {
    throw exceeded(`A variable is nested more than ${limits.nesting} levels deep (the setting limits.nesting).`);
  }
  const source = new Source(query);
  checkText(source, limits);
  const document = parse(source);
  const operation = getOperationAST(document, operationName);
  if (!operation) throw new ReweaveError('BAD_USER_INPUT', 'Send one operation, or name one of them in operationName.');
  const { depth, cost } = weigh(schema, document, operation, variables ?? {}, limits.pageSize);
  if (depth > limits.queryDepth) {
    throw exceeded(
      `The query is ${depth} levels deep, and the limit is ${limits.queryDepth} (the setting limits.queryDepth).`,
    );
  }
  if (cost > limits.queryCost) {
    throw exceeded(
      `The query costs ${cost}, and the limit is ${limits.queryCost} (the setting limits.queryCost). Ask for smaller pages or fewer fields.`,
    );
  }
  return { document, type: operation.operation };
}
