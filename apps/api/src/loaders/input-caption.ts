import { isFileValue, type Json, parseJson, stringifyJson } from '@reweave/engine';
import { placeholders, type Store, shown } from '@reweave/runtime';
import { type ById, batched } from './batch.ts';

/** An input may be megabytes, so a list reads only this many of its characters. */
const READ = 4000;
const SHOWN = 160;

function valuesOf(value: Json, name?: string): string[] {
  if (value === null || value === '') return [];
  if (Array.isArray(value)) return value.flatMap((item, index) => valuesOf(item, index === 0 ? name : undefined));
  if (isFileValue(value)) return valuesOf(value.name ?? value.type ?? 'a file', name);
  if (typeof value === 'object') return Object.entries(value).flatMap(([key, inner]) => valuesOf(inner, key));
  const text = typeof value === 'string' ? value : stringifyJson(value);
  return [name === undefined ? text : `${name}: ${text}`];
}

function captionOf(start: string): string | undefined {
  const text = start.length < READ ? valuesOf(shown(parseJson(start))).join(', ') : shown(start);
  const line = text.replace(/\s+/g, ' ');
  const characters = [...line];
  return characters.length > SHOWN ? `${characters.slice(0, SHOWN).join('')}…` : line || undefined;
}

export function inputCaptions({ database }: Store): ById<string> {
  return batched(async (ids) => {
    const text = `SELECT "runId", substr("input", 1, ${READ}) AS "start" FROM "RunSource" WHERE "runId" IN (${placeholders(ids)})`;
    const rows = await database.query<{ runId: string; start: string }>(text, ...ids);
    const captions = new Map(rows.map(({ runId, start }) => [runId, captionOf(start)]));
    return (id) => captions.get(id);
  });
}
