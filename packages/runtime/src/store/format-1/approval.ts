import { type Approval, isJsonObject, type Json, stringifyJson } from '@reweave/engine';

/** Format 1 sent these headers too, and did not show them. */
function withAddedHeaders(action: Json): Json {
  if (!isJsonObject(action) || !isJsonObject(action.http) || !isJsonObject(action.http.headers)) return action;
  const headers = { ...action.http.headers };
  const lacks = (wanted: string): boolean => Object.keys(headers).every((name) => name.toLowerCase() !== wanted);
  const { body } = action.http;
  if (body !== undefined && lacks('content-type'))
    headers['Content-Type'] = typeof body === 'string' ? 'text/plain;charset=UTF-8' : 'application/json';
  if (lacks('idempotency-key')) headers['Idempotency-Key'] = '[idempotency key]';
  return { ...action, http: { ...action.http, headers } };
}

/** The old digest covered the true values of secrets, and cannot be made again. So it holds for what was shown. */
export function convertApproval(old: Approval): Approval {
  const action = withAddedHeaders(old.action);
  return { action, digest: stringifyJson(action) };
}
