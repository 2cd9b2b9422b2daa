import { type FileValue, isFileValue, type Json, type ToolResult } from '@reweave/engine';
import { formatSize } from '../files/units.ts';
import { messageOf, quote } from '../files/wording.ts';
import { type AttachmentLimits, fileLimitsOf, PDF } from './catalogue/file-limits.ts';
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
  return type.replace('image/jpg', 'image/jpeg');
}

function labelOf({ name }: FileValue): string {
  return name ? `the file ${quote(name)}` : 'a file';
}

/** A PDF that compresses its list of pages is judged by its size. */
function pagesOf(pdf: Buffer): number {
  return pdf.toString('latin1').match(/\/Type ?\/Page\b/g)?.length ?? Math.ceil(pdf.length / BYTES_A_PAGE);
}

/** In the order of the value's text, and once for each mention, as a model matches the two by their order. */
function filesAsWritten(value: Json): FileValue[] {
  if (isFileValue(value)) return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(filesAsWritten) : [];
}

/** What is left of one request's limits. */
class Room {
  #bytes = 0;
  #count = 0;

  constructor(private readonly limits: AttachmentLimits) {}

  /** Takes the room for a file, or says why there is none, in a sentence whose subject is the model. */
  take(file: FileValue): string | undefined {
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
    this.#bytes += file.bytes;
    this.#count += 1;
    return undefined;
  }
}

function refuse(message: string): never {
  throw new ClassifiedError({ kind: 'INVALID_REQUEST', message });
}

/** The files of one request. Each is read once, and only if some model is to be sent it. */
export class Attachments {
  readonly #contents = new Map<string, Promise<Buffer>>();

  constructor(
    private readonly request: ModelRequest,
    private readonly caller: Pick<ModelCaller, 'files'>,
  ) {}

  /** Rejects if the model cannot take the prompt's files. Those in results get the room that is left, the newest first. */
  async for({ model, provider, name }: Target): Promise<Attached> {
    const { files: claims = [], transcript = [] } = this.request;
    const { files } = this.caller;
    const attached: Attached = { withPrompt: [], inResults: new Map() };
    if (!files) return claims.length > 0 ? refuse('Only a step of a run can give a model files.') : attached;
    const room = new Room(fileLimitsOf(provider, name));
    const attach = async (claim: FileValue): Promise<Attachment> => {
      const file = await files.held(claim);
      const fault = room.take(file);
      if (fault) throw new Error(`The model ${model} ${fault}`);
      const content = this.#contents.get(file.$file) ?? files.read(file);
      this.#contents.set(file.$file, content);
      return attachmentOf(file, await content);
    };

    for (const claim of claims)
      attached.withPrompt.push(await attach(claim).catch((error) => refuse(messageOf(error))));
    for (const result of transcript.flatMap((entry) => ('turn' in entry ? entry.results : [])).reverse()) {
      const shown: Attachment[] = [];
      // One that is not shown stays in the result's text, as its type, size and name.
      for (const claim of 'output' in result ? filesAsWritten(result.output) : [])
        shown.push(
          ...(await attach(claim).then(
            (attachment) => [attachment],
            () => [],
          )),
        );
      if (shown.length > 0) attached.inResults.set(result, shown);
    }
    return attached;
  }
}

function attachmentOf(file: FileValue, content: Buffer): Attachment {
  const type = typeOf(file);
  const tokens = type === PDF ? pagesOf(content) * TOKENS_A_PAGE : TOKENS_AN_IMAGE;
  return { type, name: file.name, base64: content.toString('base64'), tokens };
}
