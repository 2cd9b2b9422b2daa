// Whose output a refusal or a missing field points to, and how to say so.
import { type Instance, isWritten } from '../../core/instance.ts';
import { resumeOf } from '../../core/phase.ts';
import type { Failure } from '../../model/failure.ts';
import type { Path } from '../../model/job.ts';
import { isJsonObject } from '../../model/json.ts';
import { named } from '../../model/words.ts';
import { type Mention, mentionsOf } from './complaint.ts';
import { formatPath, type Reader } from './reads.ts';
import { isRefusal } from './refusal.ts';
import { requestFieldsOf } from './request.ts';
import { originsOf, placeOf, type TemplatePlace, type ValueOrigin } from './trace.ts';

/** A model whose output went into what failed. */
export interface Suspect {
  node: Instance;
  /** The values of its output that are in question. */
  paths: Path[];
  /** Nothing points to it but that its output was used. */
  isGuess: boolean;
  evidence: string;
}

export interface Trace {
  /** A template lacked a field. Otherwise a request was refused. */
  isGap: boolean;
  /** Those that the failure points to come first. */
  suspects: Suspect[];
  /** A clause on where the values in question came from. */
  provenance: string;
}

/** Of those that a complaint mentions equally. */
const MOST_FIELDS = 50;

/** A model with no schema, or one for a text, cannot give a field or a list however it is asked. */
function givesText({ spec: { schema } }: Instance): boolean {
  return schema === undefined || (isJsonObject(schema) && schema.type === 'string');
}

function describe(origin: ValueOrigin): string {
  if (origin.type === 'file') return 'the workflow file';
  if (!origin.node) return `${named(formatPath(['input', ...origin.path]))} of the run`;
  const id = named(origin.node.spec.id);
  if (origin.type === 'person')
    return origin.node.upheld ? `the upheld output of ${id}` : `what was approved for ${id}`;
  return `${origin.path.length > 0 ? `${named(formatPath(origin.path))} in ` : ''}the output of ${id}`;
}

function listed(origins: ValueOrigin[]): string {
  const all = [...new Set(origins.map(describe))];
  return [...all.slice(0, 3), ...(all.length > 3 ? [`${all.length - 3} more`] : [])].join(' and ');
}

function suspectsAmong(origins: ValueOrigin[], isGuess: boolean, evidenceOf: (source: string) => string): Suspect[] {
  const models = new Set(origins.flatMap(({ type, node }) => (type === 'model' ? [node] : [])));
  return [...models].map((node) => {
    const own = origins.filter((origin) => origin.node === node);
    return { node, paths: own.map(({ path }) => path), isGuess, evidence: evidenceOf(listed(own)) };
  });
}

function traceGap(reader: Reader, place: TemplatePlace, unfit: Path[]): Trace {
  const origins = originsOf(reader, place, unfit, true);
  const read = named(unfit.map(formatPath));
  const [text] = origins.flatMap(({ type, node }) => (type === 'model' && givesText(node) ? [node] : []));
  const mendable = origins.filter(({ node }) => node && !givesText(node));
  return {
    isGap: true,
    suspects: suspectsAmong(mendable, false, (source) => `A template reads ${read}, which should be ${source}.`),
    provenance: text
      ? `${named(text.spec.id)} answers in text, unless its \`schema\` asks for an object or a list`
      : origins.length > 0
        ? `${read} should have come from ${listed(origins)}`
        : '',
  };
}

function traceRefusal(reader: Reader, node: Instance, failure: Failure): Trace {
  const mentions = mentionsOf(failure.message, requestFieldsOf(reader, node, failure));
  const best = mentions[0]?.weight ?? 0;
  const pointed = mentions.filter(({ weight }) => weight > 0 && weight === best).slice(0, MOST_FIELDS);
  const originsFor = (some: Mention[]): ValueOrigin[] => {
    const sources = some.flatMap(({ field: { source } }) => (source ? [source] : []));
    const written: ValueOrigin[] = sources.length < some.length ? [{ type: 'file', path: [] }] : [];
    return [...originsOf(reader, { type: 'node', node }, sources), ...written];
  };
  const guesses = (): Suspect[] =>
    suspectsAmong(
      originsFor(mentions),
      true,
      (source) => `The request was built from ${source}, though the complaint does not point to that.`,
    );
  if (pointed.length === 0) {
    const origins = originsFor(mentions);
    const provenance = origins.length > 0 ? `its request was built from ${listed(origins)}` : '';
    return { isGap: false, suspects: guesses(), provenance };
  }

  const origins = originsFor(pointed);
  const fields = named([...new Set(pointed.map(({ field }) => formatPath(field.at)))]);
  const how = pointed.some(({ isQuoted }) => isQuoted) ? 'quotes the value of' : 'names';
  const first = suspectsAmong(origins, false, (source) => `The complaint ${how} ${fields}, which came from ${source}.`);
  // A value that no model gave clears them all.
  const others = first.length > 0 ? guesses().filter((guess) => !first.some(({ node }) => node === guess.node)) : [];
  return {
    isGap: false,
    suspects: [...first, ...others],
    provenance: `the refused ${fields} came from ${listed(origins)}`,
  };
}

/**
 * Nothing for a failure that is neither a refusal nor a gap. With no node, it is that of the workflow's `output`. The
 * failure of a helper goes to its owner, and that of a tool call to its model, so neither is traced.
 */
export function traceFailure(reader: Reader, node: Instance | undefined, failure: Failure): Trace | undefined {
  const { unfit } = failure;
  if (!node) return unfit && traceGap(reader, { type: 'graph' }, unfit);
  if (!isWritten(node)) return undefined;
  const isOtherFilesInput = unfit?.some((path) => formatPath(path) === 'with');
  if (isOtherFilesInput || isRefusal(node, failure)) return traceRefusal(reader, node, failure);
  return unfit && traceGap(reader, placeOf(reader.state, node), unfit);
}

/** The summary of an escalation, which goes on to say where the values in question came from. */
export function withProvenance(reader: Reader, node: Instance, failure: Failure, summary: string): string {
  const provenance = resumeOf(node) === 'gate' ? undefined : traceFailure(reader, node, failure)?.provenance;
  return provenance ? `${summary.replace(/\.$/, '')}: ${provenance}.` : summary;
}
