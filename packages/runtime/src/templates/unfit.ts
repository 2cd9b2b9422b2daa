import { type Path, ReweaveError } from '@reweave/engine';
import { compile } from './compile.ts';

/** The values at these paths of a template's context are missing, or are not of the shape that is needed. */
export class Unfit extends ReweaveError {
  readonly paths: Path[];

  constructor(message: string, paths: Path[]) {
    super('BAD_USER_INPUT', message);
    this.paths = paths;
  }
}

/** The variable that Liquid's error says is not there. */
export function missingIn(cause: string): string | undefined {
  return /^undefined variable: (.*)/.exec(cause)?.[1];
}

/** Of a fault that names no value: the one that was read, if there was only one. */
export function solePath(paths: Path[]): Path[] {
  return new Set(paths.map(String)).size === 1 ? paths.slice(0, 1) : [];
}

/** What the template reads that leads to a missing variable. One of its own, such as a loop's, came from a tag. */
function pathsTo(missing: string, template: string): Path[] {
  const paths = compile(template).reads.map(({ path }) => path);
  const startsWith = (text: string, start: string): boolean => `${text}.`.startsWith(`${start}.`);
  const through = paths.filter((path) => startsWith(path.join('.'), missing));
  const above = paths.filter((path) => startsWith(missing, path.join('.')));
  const tags = template.match(/\{%-?\s*(for|assign|tablerow)\s[^%]*/g)?.join(' ') ?? '';
  return [through, above].find(({ length }) => length > 0) ?? paths.filter((path) => tags.includes(path.join('.')));
}

/** The values that Liquid's error is about. A limit that was passed is about none. */
export function pathsBehind(cause: string, template: string): Path[] {
  const missing = missingIn(cause);
  if (missing !== undefined) return pathsTo(missing, template);
  return /\blimit\b/.test(cause) ? [] : solePath(compile(template).reads.map(({ path }) => path));
}
