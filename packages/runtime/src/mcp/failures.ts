import { type Failure, ReweaveError } from '@reweave/engine';
import { failureMessage, likeliestCause } from '../actions/excerpt.ts';
import { cannotStart } from '../actions/failures.ts';
import { lost } from '../actions/http.ts';
import { failureOf } from '../actions/http-response.ts';
import { messageOf } from '../files/wording.ts';
import type { Settings } from '../settings/settings.ts';
import { redactorFor } from '../values/redactor.ts';
import type { McpConnection } from './connection.ts';

const INVALID_PARAMS = -32602;
/** How the official servers for TypeScript and Python word a tool's result when its arguments did not fit. */
const REFUSED_ARGUMENTS =
  /^(MCP error -32602: )?(Input validation error|Invalid arguments for tool)|^[^\n]*\d+ validation errors? for \w+Arguments\b/;

/** What the client throws: a JSON-RPC error has a number as its code, and an HTTP error has a status. */
type Thrown = NodeJS.ErrnoException & { data?: { status?: number; text?: string } };

export class McpError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

export function refusedArguments(message: string): Failure {
  return { kind: 'INVALID_REQUEST', message, didNothing: true };
}

/** For a result with `isError`. */
export function toolFailure(text: string): Failure {
  const message = text.trim() || 'The tool failed, and did not say why.';
  return REFUSED_ARGUMENTS.test(message) ? refusedArguments(message) : { kind: 'ACTION_FAILED', message };
}

export function statusOf(error: unknown): number | undefined {
  return typeof (error as Thrown).code === 'string' ? (error as Thrown).data?.status : undefined;
}

/** For a request that the server may have got. */
export function requestFailure(error: unknown, { name, stderr }: McpConnection, settings: Settings): Failure {
  const { code, data } = error as Thrown;
  const status = statusOf(error);
  const redactor = redactorFor(undefined, settings);
  if (status) return failureOf({ status, headers: new Headers() }, redactor.text(data?.text ?? ''));
  if (typeof code === 'number')
    return code === INVALID_PARAMS
      ? refusedArguments(messageOf(error))
      : { kind: 'ACTION_FAILED', message: messageOf(error) };
  const failure = lost(error, `the MCP server ${name}`);
  const said = redactor.text(stderr.text);
  return said ? { ...failure, message: failureMessage(failure.message, '', { stderr: said }) } : failure;
}

/** For what goes wrong before a tool is called. */
export function connectingFailure(error: unknown, connection: McpConnection, settings: Settings): Failure {
  const { name, stderr } = connection;
  const opening = `Cannot start the MCP server ${name}`;
  if (error instanceof ReweaveError || (error as Thrown).syscall?.startsWith('spawn'))
    return cannotStart(`${opening}: ${messageOf(error)}`);
  const failure = requestFailure(error, connection, settings);
  if (failure.status) return { ...failure, message: `The MCP server ${name}: ${failure.message}`, didNothing: true };
  const said = redactorFor(undefined, settings).text(stderr.text);
  const message = failure.unreachable
    ? failure.message
    : failureMessage(`The MCP server ${name} does not answer`, likeliestCause(said, '') || messageOf(error), {
        stderr: said,
      });
  // A program that ends as it starts is set up wrongly, and is no outage to wait out.
  return { kind: 'ACTION_FAILED', message, didNothing: true, unreachable: failure.unreachable };
}
