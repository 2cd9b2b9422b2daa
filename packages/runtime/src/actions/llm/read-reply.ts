import { isJsonObject, type Json, parseJson } from '@reweave/engine';
import { messageOf } from '../../files/wording.ts';
import { wantsText } from '../../values/json-schema.ts';
import { tryParseJson } from '../../values/json-values.ts';
import { reportedFailure } from '../failures.ts';
import type { Answer } from '../step.ts';

const THOUGHT_START = /^\s*<think(ing)?>/i;
const THOUGHT_END = /<\/think(ing)?>/i;
/** Some servers leave out the opening tag. A closing one then counts only where no JSON string could hold it. */
const LONE_THOUGHT_END = /^<\/think(ing)?>|<\/think(ing)?>(?=\r?$|\{"\w)/im;
const MOST_FENCES = 20;

function afterThought(text: string): string {
  const opened = THOUGHT_START.test(text);
  const end = (opened ? THOUGHT_END : LONE_THOUGHT_END).exec(text);
  if (end) return text.slice(end.index + end[0].length);
  return opened ? '' : text;
}

/** The contents of each closed code fence. JSON has no line break within a string, so a fence's ends are never in one. */
function fencesIn(text: string): string[] {
  const fences: string[] = [];
  let open: string[] | undefined;
  for (const line of text.split('\n').map((line) => line.trim())) {
    if (open && line.endsWith('```')) {
      fences.push([...open, line.slice(0, -3)].join('\n'));
      open = undefined;
    } else if (open) open.push(line);
    else if (line.length > 6 && line.startsWith('```') && line.endsWith('```'))
      fences.push(line.slice(3, -3).replace(/^json/i, ''));
    else if (/```\w{0,20}$/.test(line)) open = [];
  }
  return fences;
}

/** The JSON of a reply: all of it, what follows its thinking, or its last code fence that is JSON. Nothing is mended. */
export function jsonIn(reply: string): { value: Json } | { complaint: string } {
  const answer = afterThought(reply).trim();
  const fences = fencesIn(answer).slice(-MOST_FENCES).reverse();
  for (const candidate of [reply.trim(), answer, ...fences]) {
    const value = tryParseJson(candidate);
    if (value !== undefined) return { value };
  }
  try {
    return { value: parseJson(fences[0] ?? answer) };
  } catch (error) {
    return {
      complaint: `The reply is not JSON (${messageOf(error).replace(/\s+/g, ' ')}). Answer with JSON and nothing else.`,
    };
  }
}

export function readReply(reply: string, schema: Json | undefined): Answer {
  const isText = schema === undefined || wantsText(schema);
  if (schema === undefined && !reply.includes('"failure"')) return { output: reply };
  const read = jsonIn(reply);
  if (!('value' in read)) return isText ? { output: reply } : { output: reply, unreadable: read.complaint };
  const details = pointsElsewhere(read.value);
  if (details)
    return {
      failure: reportedFailure({ kind: 'ACTION_FAILED', message: 'The model could not do the task.' }, details),
    };
  return { output: !isText || (schema !== undefined && typeof read.value === 'string') ? read.value : reply };
}

/** A model fails as other actions do, with `{ "failure": … }` alone, but only to name a node that it lacks or blames. */
function pointsElsewhere(value: Json): Json | undefined {
  const details = isJsonObject(value) && Object.keys(value).length === 1 ? value.failure : undefined;
  return isJsonObject(details) && (details.blockedOn || details.blame) ? details : undefined;
}
