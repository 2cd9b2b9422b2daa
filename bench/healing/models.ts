// A stand-in for a model. It knows only what its prompt holds, and takes no notice of who wrote that, or how it is marked up.
import type { Flaws } from './faults.ts';
import { COUNTRIES, isoDate } from './orders.ts';

const LETTER = /depot in (\w+) by (\d+) (\w+) (\d+)\. Leave them at the ([\w ]+)\./;
const LINE = /(\d+) x (\w+-\d+)/g;
const UNDER_REVIEW = /<output>\n(.+)\n<\/output>/s;
/** How far before a rule its subject may stand. */
const REACH = 60;

const RULES: [wording: RegExp, allows: (value: unknown, argument: string) => boolean][] = [
  [/(?:must|should) match (?:pattern )?['"]?(\^\S*?\$)/g, (value, pattern) => new RegExp(pattern).test(String(value))],
  [/(?:must|should) be (?:an )?(integer)/g, (value) => Number.isInteger(value)],
  [/at most (\d+) characters/g, (value, most) => String(value).length <= Number(most)],
];

/** Whether the prompt states a rule that the value breaks, about that field or about one of these values. */
function forbids(prompt: string, field: string, value: unknown): boolean {
  return RULES.some(([wording, allows]) =>
    [...prompt.matchAll(wording)].some(({ index, 1: argument = '' }) => {
      const subject =
        prompt
          .slice(Math.max(index - REACH, 0), index)
          .split('\n')
          .at(-1) ?? '';
      const isAboutIt =
        subject.includes(field) || (field === 'country' && COUNTRIES.some(({ name }) => subject.includes(name)));
      return isAboutIt && !allows(value, argument);
    }),
  );
}

export function linesIn(prompt: string): [quantity: number, sku: string][] {
  return Array.from(prompt.matchAll(LINE), ([, quantity, sku = '']) => [Number(quantity), sku]);
}

function workOut(
  step: string,
  prompt: string,
  { habits = [], isDeaf, misreads, lacksZones, readsAtMost }: Flaws,
): unknown {
  const write = (field: string, usual: unknown, own: unknown): unknown =>
    habits.includes(field) && (isDeaf || !forbids(prompt, field, own)) ? own : usual;
  if (step === 'lines') {
    return linesIn(prompt)
      .slice(0, readsAtMost)
      .map(([written, sku], at) => {
        const quantity = written + Number(misreads === 'quantity' && at === 0);
        return {
          sku: write('sku', sku.toUpperCase(), sku),
          quantity: write('quantity', quantity, `${quantity} pieces`),
        };
      });
  }
  const [, name, writtenDay, month = '', writtenYear, place] = LETTER.exec(prompt) ?? [];
  if (step === 'advice')
    return {
      note: write(
        'note',
        `Leave at the ${place}`,
        `Dear driver, the customer asks you to leave it all at the ${place}`,
      ),
    };

  const { code, zone: known = 0 } = COUNTRIES.find((country) => country.name === name) ?? {};
  const listed = new RegExp(`"${code}": ?(\\d+)`).exec(prompt)?.[1];
  const [day, year] = [
    Number(writtenDay) + Number(misreads === 'day'),
    Number(writtenYear) - (misreads === 'year' ? 10 : 0),
  ];
  return {
    country: write('country', code, name),
    zone: lacksZones ? Number(listed ?? 1) : known + Number(misreads === 'zone'),
    // It names the field as its prompt does, if that does.
    [/\bdue[A-Z]\w*/.exec(prompt)?.[0] ?? 'due']: write(
      'dueDate',
      isoDate(year, month, day),
      `${day} ${month} ${year}`,
    ),
    confidence: 0.95,
  };
}

/** A reviewer is no oracle: it holds each value against what it would have said itself, however that is written. */
function review(step: string, prompt: string, flaws: Flaws, output: object): object {
  const manners = [[], ['country', 'dueDate']].map((habits) => ({ ...flaws, habits, isDeaf: true }));
  const own = manners.flatMap((manner) => Object.values(workOut(step, prompt, manner) as object));
  return { correct: Object.values(output).every((value) => own.includes(value)), reason: 'I worked it out myself.' };
}

export function answerTo(step: string, prompt: string, flaws: Flaws): string {
  const reviewed = UNDER_REVIEW.exec(prompt)?.[1];
  const answer = JSON.stringify(
    reviewed ? review(step, prompt, flaws, JSON.parse(reviewed)) : workOut(step, prompt, flaws),
  );
  return flaws.isChatty ? `Here is what you asked for:\n${answer}\nI hope it helps.` : answer;
}
