// What every system is given for each kind of task. Nothing here knows a right answer.
import { CITIES } from './words.ts';

export type Material = string | string[];

export interface Kind {
  title: string;
  instruction: string;
  examples: [Material, answer: string][];
  schema: object;
  /** Tokens, in and out, after which a task gets no further call. */
  budget: number;
  /** The models' context window. A small one makes a long input cheap. */
  window: number;
  /** `check` stands for the author's own code, and `api` for a service that acts on what it accepts. */
  gate: 'check' | 'api';
  /** What is wrong with an answer that fits the schema. */
  complaints(answer: never, material: never): string[];
}

export const OPTIONS = { temperature: 0.5, maxTokens: 48 };

const TEXT = { type: 'string' };
const objectOf = (properties: object): object => ({ type: 'object', properties, required: Object.keys(properties) });
const isIn = (text: string, value: string): boolean => value.trim() !== '' && text.includes(value.trim());

function isBookable(date: string): boolean {
  return /^2027-\d\d-\d\d$/.test(date) && new Date(date).toJSON()?.startsWith(date) === true;
}

export const KINDS = {
  extraction: {
    title: 'Extraction',
    instruction: "Copy the customer's full name and their city from the note.",
    examples: [
      ['We sold a desk to Mia Novak, who lives in Dublin.', '{"name": "Mia Novak", "city": "Dublin"}'],
      ['Letter from Athens: Tom Reed asks about his radio.', '{"name": "Tom Reed", "city": "Athens"}'],
    ],
    schema: objectOf({ name: TEXT, city: TEXT }),
    budget: 1150,
    window: 1024,
    gate: 'check',
    complaints: (answer: Record<'name' | 'city', string>, note: string) => [
      ...(['name', 'city'] as const)
        .filter((field) => !isIn(note.toLowerCase(), answer[field].toLowerCase()))
        .map((field) => `The ${field} "${answer[field]}" is not in the note.`),
      ...(/^\S+ \S+$/.test(answer.name.trim()) ? [] : ['The name must be a first name and a surname.']),
    ],
  },
  long: {
    title: 'Long inputs',
    instruction: 'List the first name of the writer of each message.',
    examples: [[['This is Mia. Where is my order?', 'Hello, I am Tom. The lid is broken.'], '["Mia", "Tom"]']],
    schema: { type: 'array', items: TEXT },
    budget: 1800,
    window: 352,
    gate: 'check',
    complaints: (names: string[], messages: string[]) => [
      ...names
        .filter((name) => !/^\p{Lu}\p{L}+$/u.test(name) || !isIn(messages.join('\n'), name))
        .slice(0, 2)
        .map((name) => `"${name}" is not a first name from the messages.`),
      ...(new Set(names).size < names.length ? ['A name is listed twice.'] : []),
      ...(names.length === messages.length ? [] : ['There must be exactly one name for each message.']),
    ],
  },
  booking: {
    title: 'Strict API',
    instruction: 'Book the hotel room. Give the city, and the date as YYYY-MM-DD.',
    examples: [
      ['A room in Dublin on June 30, 2027, please.', '{"city": "Dublin", "date": "2027-06-30"}'],
      ['On 29 October 2027 I stay in Athens.', '{"city": "Athens", "date": "2027-10-29"}'],
      ['Find me a bed in Riga for 5 March 2027.', '{"city": "Riga", "date": "2027-03-05"}'],
    ],
    schema: objectOf({ city: TEXT, date: TEXT }),
    budget: 1500,
    window: 1024,
    gate: 'api',
    complaints: (room: Record<'city' | 'date', string>) => [
      ...(CITIES.includes(room.city) ? [] : [`city: we have no hotel in "${room.city}".`]),
      ...(isBookable(room.date) ? [] : [`date: "${room.date}" is not a day of 2027 as YYYY-MM-DD.`]),
    ],
  },
} satisfies Record<string, Kind>;

export type KindName = keyof typeof KINDS;

export interface Message {
  role: string;
  content: string;
}

/** Word for word what Reweave sends, so that the first try is the same for all. */
export function promptOf({ schema }: Kind, material: Material): string {
  const request = `Answer with JSON, and nothing else, that fits this JSON Schema:\n${JSON.stringify(schema)}`;
  return `${[material].flat().join('\n')}\n\n${request}`;
}

export function examplesOf(kind: Kind): Message[] {
  return kind.examples.flatMap(([material, answer]) => [
    { role: 'user', content: promptOf(kind, material) },
    { role: 'assistant', content: answer },
  ]);
}
