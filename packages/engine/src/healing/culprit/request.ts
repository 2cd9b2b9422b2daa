import type { Instance } from '../../core/instance.ts';
import { jobOf } from '../../core/job.ts';
import type { Failure } from '../../model/failure.ts';
import type { Path } from '../../model/job.ts';
import type { Json } from '../../model/json.ts';
import { argumentTemplatesOf, leavesOf, pathsGivenTo, type Reader, storedContextOf, valueAt } from './reads.ts';

/** One value of a request. */
export interface RequestField {
  /** Where it lies, from `url`, `headers`, `body` or `with` on. */
  at: Path;
  /** As it was read, and as it was sent if a filter changed it. */
  values: (Json | undefined)[];
  /** Its path in the context. Absent if the file has it written out. */
  source?: Path;
}

const WRITTEN_PARAMETER = /[?&]([\w.-]+)=([^&{}]+)(?=&|$)/g;

/** The fields of the request that was refused. With a status, that is what went over HTTP. Otherwise, the arguments. */
export function requestFieldsOf(reader: Reader, node: Instance, { status }: Failure): RequestField[] {
  const { state, render } = reader;
  const { action } = node.spec.method;
  const context = storedContextOf(reader, node);
  const read = (at: Path, source: Path, sent?: Json): RequestField[] =>
    [...leavesOf(valueAt(context, source))].map(([inner, value]) => ({
      at: [...at, ...inner],
      values: [value, sent],
      source: [...source, ...inner],
    }));

  if (action.type !== 'http' || status === undefined) {
    const hasArguments = Object.keys(argumentTemplatesOf(node.spec)).length > 0;
    return (hasArguments ? [['with']] : pathsGivenTo(node))
      .filter((source) => valueAt(context, source) !== null)
      .flatMap((source) => read(source, source));
  }
  const { url, headers, body } = action;
  const parameters = Array.from(url.matchAll(WRITTEN_PARAMETER), ([, name = '', value]) => ({
    at: ['url', name],
    values: [value],
  }));
  const job = jobOf(state, node);
  const fields = [...leavesOf({ url, headers, body })].flatMap(([at, template]): RequestField[] => {
    const reads = typeof template === 'string' ? render.reads(template) : [];
    if (reads.length === 0) return template === undefined || at[0] === 'url' ? [] : [{ at, values: [template] }];
    const sent = reads.length === 1 && !reads[0]?.isCopy ? render.value(template ?? null, job) : undefined;
    return reads.flatMap(({ path, label, isCopy }) => {
      // A URL, or a body that is one text, has no keys to name its values by.
      const name = at.length === 1 && !isCopy ? [label ?? path.at(-1) ?? ''] : [];
      return read([...at, ...name], path, sent && 'value' in sent ? sent.value : undefined);
    });
  });
  return [...fields, ...parameters];
}
