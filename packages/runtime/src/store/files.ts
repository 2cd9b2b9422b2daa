// Files are kept in the database, so that a cluster's workers share them, and a backup has them as of the same moment.
import { createHash } from 'node:crypto';
import { type FileValue, ReweaveError } from '@reweave/engine';
import { digest } from '../access/secret.ts';
import { formatSize } from '../files/units.ts';
import type { Limits } from '../settings/settings.ts';
import { cleanName, cleanType } from '../values/file-labels.ts';
import type { Database, Sql } from './database.ts';
import { inParts, placeholders } from './statements.ts';

/** No statement carries more, so a driver's copies stay small whatever the file's size. */
const CHUNK_BYTES = 2 ** 18;
const HASH = /^[0-9a-f]{64}$/;

const ADD_FILE = `INSERT INTO "File" ("hash", "bytes") VALUES ($1, $2)
  ON CONFLICT ("hash") DO UPDATE SET "bytes" = excluded."bytes"`;
/** Content that is there is left alone, unless it has been damaged. */
const ADD_CHUNK = `INSERT INTO "FileChunk" ("hash", "position", "data") VALUES ($1, $2, $3)
  ON CONFLICT ("hash", "position") DO UPDATE SET "data" = excluded."data" WHERE "FileChunk"."data" <> excluded."data"`;
const ADD_HOLDER = `INSERT INTO "FileHolder" ("holder", "hash", "type", "name", "at") VALUES ($1, $2, $3, $4, $5)
  ON CONFLICT ("holder", "hash", "type") DO UPDATE SET "at" = excluded."at"`;

type Held = { hash: string; type: string; name: string | null; bytes: number | null };
export type FileLimits = Pick<Limits, 'fileBytes'>;
export type FileLabel = { type: string; name?: string };
/** What a value says of a file. Only its hash counts. */
export type FileClaim = { $file: string; type?: unknown; name?: unknown };

/** `what` starts the sentence, as in "The response". */
export function fileTooLarge(what: string, { fileBytes }: FileLimits): ReweaveError {
  const message = `${what} is over the limit of ${formatSize(fileBytes)} for a file (the setting limits.fileBytes).`;
  return new ReweaveError('LIMIT_EXCEEDED', message);
}

/** The holder of what someone has uploaded, until a run that they start takes it. */
export function uploadsOf(name: string): string {
  return `upload:${name}`;
}

/** Keeps the content from being removed, or given a holder, until the transaction ends. False if it is gone. */
export async function lockFile(sql: Sql, hash: string): Promise<boolean> {
  return (await sql.query('UPDATE "File" SET "bytes" = "bytes" WHERE "hash" = $1 RETURNING "hash"', hash)).length > 0;
}

/** It throws in place of the last chunk if the content is missing or has been edited, so no reader gets all of a wrong file. */
export async function* chunksOf(
  sql: Sql,
  { $file, bytes }: Pick<FileValue, '$file' | 'bytes'>,
): AsyncGenerator<Uint8Array> {
  const select = 'SELECT "data" FROM "FileChunk" WHERE "hash" = $1 AND "position" = $2';
  const content = createHash('sha256');
  const damaged = (how: string): Error => new ReweaveError('NOT_FOUND', `The content of the file ${$file} ${how}.`);
  let last: Uint8Array | undefined;
  let read = 0;
  for (let position = 0; read < bytes; position++) {
    if (last) yield last;
    last = (await sql.query<{ data: Uint8Array }>(select, $file, position))[0]?.data;
    if (!last?.length) throw damaged('is missing');
    content.update(last);
    read += last.length;
  }
  if (read !== bytes || content.digest('hex') !== $file) throw damaged(bytes === 0 ? 'is missing' : 'has been edited');
  if (last) yield last;
}

function* inChunks(pieces: readonly Uint8Array[]): Generator<Buffer> {
  let [pending, length]: [Uint8Array[], number] = [[], 0];
  for (const piece of pieces) {
    for (let start = 0; start < piece.length; ) {
      const part = piece.subarray(start, start + CHUNK_BYTES - length);
      pending.push(part);
      start += part.length;
      length += part.length;
      if (length < CHUNK_BYTES) continue;
      yield Buffer.concat(pending);
      [pending, length] = [[], 0];
    }
  }
  if (length > 0) yield Buffer.concat(pending);
}

function fileValue($file: string, bytes: number, type: string, name?: string | null): FileValue {
  return { $file, type, bytes, ...(name && { name }) };
}

/** One tenant's files. A holder is a run, by its id, or someone's uploads. It can read only what it holds. */
export class Files {
  constructor(
    private readonly database: Database,
    private readonly limits: FileLimits,
  ) {}

  /** Stores the content, whole or in pieces, for this holder. Rejects with `LIMIT_EXCEEDED`. */
  async put(holder: string, content: Uint8Array | readonly Uint8Array[], label: FileLabel): Promise<FileValue> {
    const pieces = content instanceof Uint8Array ? [content] : content;
    const bytes = pieces.reduce((sum, { length }) => sum + length, 0);
    if (bytes > this.limits.fileBytes) throw fileTooLarge('The content', this.limits);
    const hash = pieces.reduce((sum, piece) => sum.update(piece), createHash('sha256')).digest('hex');
    const file = fileValue(hash, bytes, cleanType(label.type), cleanName(label.name));
    await this.database.writing(async (sql) => {
      await sql.query(ADD_FILE, hash, bytes);
      let position = 0;
      for (const chunk of inChunks(pieces)) await sql.query(ADD_CHUNK, hash, position++, chunk);
      await sql.query(ADD_HOLDER, holder, hash, file.type, file.name ?? null, Date.now());
    });
    return file;
  }

  /** The file as this holder has it: its true size, and a type that it came with. A name is only a label, and may be changed. */
  async find(holder: string, claim: FileClaim): Promise<FileValue | undefined> {
    return (await this.findEach(holder, [claim]))[0];
  }

  async findEach(holder: string, claims: FileClaim[]): Promise<(FileValue | undefined)[]> {
    const held = new Map<string, Held[]>();
    for (const part of inParts([...new Set(claims.map(({ $file }) => $file))].filter((hash) => HASH.test(hash)))) {
      const select = `SELECT "hash", "type", "name", "bytes" FROM "FileHolder" LEFT JOIN "File" USING ("hash")
        WHERE "hash" IN (${placeholders(part)}) AND "holder" = $${part.length + 1} ORDER BY "at", "type"`;
      for (const row of await this.database.query<Held>(select, ...part, holder))
        held.set(row.hash, [...(held.get(row.hash) ?? []), row]);
    }
    return claims.map(({ $file, type, name }) => {
      const rows = held.get($file) ?? [];
      const row = rows.find((each) => each.type === type) ?? rows[0];
      return row && fileValue($file, row.bytes ?? 0, row.type, cleanName(name) ?? row.name);
    });
  }

  /** A run that holds the content, among those of these workflows if they are given. It prefers one that has it with that type. */
  async someRunWith({ $file, type }: FileClaim, workflows?: readonly string[]): Promise<string | undefined> {
    if (!HASH.test($file) || workflows?.length === 0) return undefined;
    const names = [...(workflows ?? [])];
    const select = `SELECT "holder" FROM "FileHolder" JOIN "Run" ON "Run"."id" = "holder"
      WHERE ${workflows ? `"workflow" IN (${placeholders(names)}) AND` : ''} "FileHolder"."hash" = $${names.length + 1}
      ORDER BY "type" = $${names.length + 2} DESC LIMIT 1`;
    return (await this.database.query<{ holder: string }>(select, ...names, $file, cleanType(type)))[0]?.holder;
  }

  /** The run of a task that a worker holds now. */
  async runOfTask(token: string): Promise<{ id: string; workflow: string } | undefined> {
    const select = `SELECT "Run"."id", "workflow" FROM "Task" JOIN "Run" ON "Run"."id" = "runId"
      WHERE "claim" = $1 AND "Task"."status" = 'CLAIMED'`;
    return (await this.database.query<{ id: string; workflow: string }>(select, digest(token)))[0];
  }

  /** As `find`, and rejects with `FORBIDDEN` if the run does not hold the file. */
  async held(runId: string, claim: FileClaim): Promise<FileValue> {
    const file = await this.find(runId, claim);
    if (file) return file;
    throw new ReweaveError(
      'FORBIDDEN',
      `This run does not hold the file ${HASH.test(claim.$file) ? claim.$file : 'that the value names'}. A run holds what its steps made, and what was uploaded for its input.`,
    );
  }

  /** Rejects with `FORBIDDEN` if the run does not hold the file, and with `NOT_FOUND` if its content is damaged. */
  async read(runId: string, claim: FileClaim): Promise<Buffer<ArrayBuffer>> {
    const file = await this.held(runId, claim);
    const content = Buffer.alloc(file.bytes);
    let filled = 0;
    for await (const chunk of this.chunks(file)) {
      content.set(chunk, filled);
      filled += chunk.length;
    }
    return content;
  }

  /** The content of a file that `find` or `held` gave. */
  chunks(file: FileValue): AsyncGenerator<Uint8Array> {
    return chunksOf(this.database, file);
  }

  /** Gives a file that `find` gave to another holder too. False if its content has been removed meanwhile. */
  share(holder: string, { $file, type, name }: FileValue): Promise<boolean> {
    return this.database.writing(async (sql) => {
      if (!(await lockFile(sql, $file))) return false;
      await sql.query(ADD_HOLDER, holder, $file, type, name ?? null, Date.now());
      return true;
    });
  }
}
