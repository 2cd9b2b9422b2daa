import { type FileValue, isFileValue, type Json, type ToolResult } from '@reweave/engine';
import { formatSize } from '../files/units.ts';
import { messageOf, quote } from '../files/wording.ts';
import { type FileLimits, fileLimitsOf, PDF } from './catalogue/file-limits.ts';
import { ClassifiedError } from './classifier/classify.ts';
import type { ModelCaller, ModelRequest } from './models.ts';
import type { Target } from './sdk/call-model.ts';

export interface Attachment {
  type: string;
  name?: string;
  base64: string;
  /** An estimate. */
  tokens: number;
}

/** The files that one model is sent. */
export interface Attached {
  withPrompt: Attachment[];
  inResults: Map<ToolResult, Attachment[]>;
}

const TOKENS_AN_IMAGE = 1_600;
/** Providers read a page both as text and as an image. */
const TOKENS_A_PAGE = 3_000;
const BYTES_A_PAGE = 50_000;

function typeOf({ type }: FileValue): string {
  return String(type).replace(/;.*/s, '').trim().toLowerCase().replace('image/jpg', 'image/jpeg');
}

function labelOf({ name }: FileValue): string {
  return name ? `the file ${quote(name)}` : 'a file';
}

/** A PDF that compresses its list of pages is judged by its size. */
function pagesOf(pdf: Buffer): number {
  return pdf.toString('latin1').match(/\/Type ?\/Page\b/g)?.length ?? Math.ceil(pdf.length / BYTES_A_PAGE);
}

function filesIn(value: Json): FileValue[] {
  if (isFileValue(value)) return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(filesIn) : [];
}

/** What is left of one request's limits. */
class Room {
  #bytes = 0;
  #count = 0;

  constructor(private readonly limits: FileLimits) {}

  /** Ends a sentence that starts with the model, if the file does not fit. */
  faultOf(file: FileValue): string | undefined {
    const { bytesByType, totalBytes, count } = this.limits;
    const [type, types] = [typeOf(file), Object.keys(bytesByType)];
    if (!types.includes(type))
      return `cannot take ${labelOf(file)} of the type ${type}. It takes ${types.join(', ') || 'only text'}.`;
    const most = bytesByType[type] as number;
    if (file.bytes === 0) return `cannot take ${labelOf(file)} that is empty.`;
    if (file.bytes > most)
      return `cannot take ${labelOf(file)} of ${formatSize(file.bytes)}. Its limit for ${type} is ${formatSize(most)}.`;
    if (this.#count >= count) return `cannot take so many files. Its limit is ${count}.`;
    if (this.#bytes + file.bytes > totalBytes)
      return `cannot take these files together. Its limit is ${formatSize(totalBytes)}.`;
    return undefined;
  }

  take({ bytes }: FileValue): void {
    this.#bytes += bytes;
    this.#count += 1;
  }
}

/** The files of one request. Each is read once, and only if some model is to be sent it. */
export class Attachments {
  readonly #read = new Map<string, Promise<Attachment>>();

  constructor(
    private readonly request: ModelRequest,
    private readonly caller: Pick<ModelCaller, 'readFile'>,
  ) {}

  /** Rejects if the model cannot take the prompt's files. Those in results get the room that is left, the newest first. */
  async for({ model, provider, name }: Target): Promise<Attached> {
    const { files = [], transcript = [] } = this.request;
    const refuse = (message: string): never => {
      throw new ClassifiedError({ kind: 'INVALID_REQUEST', message });
    };
    const room = new Room(fileLimitsOf(provider, name));
    for (const file of files) {
      const fault = room.faultOf(file);
      if (fault) refuse(`The model ${model} ${fault}`);
      room.take(file);
    }
    const withPrompt = await Promise.all(files.map((file) => this.#load(file))).catch((error) => refuse(messageOf(error)));

    const inResults: Attached['inResults'] = new Map();
    for (const result of transcript.flatMap((entry) => ('turn' in entry ? entry.results : [])).reverse()) {
      for (const file of 'output' in result ? filesIn(result.output) : []) {
        const attachment = room.faultOf(file) ? undefined : await this.#load(file).catch(() => undefined);
        if (!attachment) continue;
        room.take(file);
        inResults.set(result, [...(inResults.get(result) ?? []), attachment]);
      }
    }
    return { withPrompt, inResults };
  }

  #load(file: FileValue): Promise<Attachment> {
    const key = `${file.$file} ${file.type} ${file.bytes}`;
    const attachment = this.#read.get(key) ?? this.#attach(file);
    this.#read.set(key, attachment);
    return attachment;
  }

  async #attach(file: FileValue): Promise<Attachment> {
    const content = await this.caller.readFile?.(file);
    if (!content) throw new Error('Files cannot be read here.');
    if (content.length !== file.bytes) throw new Error(`The size that is given for ${labelOf(file)} is not its own.`);
    const type = typeOf(file);
    const tokens = type === PDF ? pagesOf(content) * TOKENS_A_PAGE : TOKENS_AN_IMAGE;
    return { type, name: file.name, base64: content.toString('base64'), tokens };
  }
}
