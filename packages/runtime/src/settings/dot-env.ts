import { statSync } from 'node:fs';
import { Problems } from '../files/problems.ts';
import { readText, type SizeLimit } from '../files/read-text.ts';
import { lineAt } from '../files/yaml-pieces.ts';
import type { Settings } from './settings.ts';

/** A name with no value is how Docker's files pass a variable on. */
const IGNORED = /^\s*(#.*|(export\s+)?[A-Z_][A-Z\d_]*\s*)?$/;
const ASSIGNMENT = /^\s*(?:export\s+)?([\w.-]+)\s*=/;
const QUOTED = /^("(?:[^"\\]|\\[\s\S])*"|"[^"]*"|'[^']*'|`[^`]*`)[^\S\n]*(?:(?<=\s)#.*)?(?=\n|$)/;

/** No message quotes the file, since any part of it may be a key. */
export async function readDotEnv(file: string, limit: SizeLimit): Promise<Settings['env']> {
  // Python projects often keep a virtual environment under this name.
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return {};
  const text = await readText(file, limit);
  const problems = new Problems({ name: file });
  const entries: [string, string][] = [];
  for (let start = 0, end = 0; start < text.length; start = end + 1) {
    const refuse = (message: string): void => problems.add([], message, () => lineAt(text, start));
    end = text.includes('\n', start) ? text.indexOf('\n', start) : text.length;
    const line = text.slice(start, end);
    const [assignment, name = ''] = ASSIGNMENT.exec(line) ?? [];
    if (!assignment) {
      if (!IGNORED.test(line)) refuse('Expected NAME=value. Put a value of several lines in double quotes.');
      continue;
    }
    const rest = line.slice(assignment.length);
    if (/^\s*["'`]/.test(rest)) {
      const opening = end - rest.trimStart().length;
      const [whole, quoted] = QUOTED.exec(text.slice(opening)) ?? [];
      if (whole && quoted) {
        entries.push([name, unquoted(quoted)]);
        end = opening + whole.length;
      } else refuse(`The value of ${name} starts with a quote, so it must end with the same one.`);
    } else if (/^\s*[“”„‘’]/.test(rest)) refuse(`The value of ${name} is in curly quotes. Type straight ones.`);
    else if (/^[^#]*((?<!\s)#|#[^\s#])/.test(rest))
      refuse(`The value of ${name} would be cut at its #. Put it in quotes, or start a comment with " # ".`);
    else entries.push([name, (rest.split('#', 1)[0] as string).trim()]);
  }
  if (problems.any) throw problems.toError();
  return Object.fromEntries(entries);
}

function unquoted(quoted: string): string {
  const inner = quoted.slice(1, -1);
  return quoted.startsWith('"') ? inner.replaceAll('\\n', '\n').replaceAll('\\"', '"') : inner;
}
