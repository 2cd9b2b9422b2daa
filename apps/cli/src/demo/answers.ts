import type { Call, Reply } from '@reweave/simulator';
import { answerChat, answerInvoicePdf, answerResearch, answerSupport } from './agent-answers.ts';
import { address } from './carrier.ts';

/** What the simulated models know: for each prompt of the examples, a phrase in it and how it is answered. */
type Answers = [phrase: string, answer: (call: Call) => Reply][];

/** The simulated context window of the digest's model, which is small so that a short list overflows it. */
const DIGEST_ITEMS = 6;

const after = (marker: string, { prompt }: Call): string => prompt.split(marker)[1]?.split('\n')[0] ?? '';

function queueOf(ticket: string): string {
  if (/charge|invoice|refund/i.test(ticket)) return 'billing';
  return /password|sign in|account/i.test(ticket) ? 'account' : 'technical';
}

function review({ prompt }: Call): Reply {
  // It misses the flaw, and says so with confidence, until the specialist's finding is in front of it.
  if (!prompt.includes('CWE-89')) return { json: { verdict: 'approve', confidence: 0.95, findings: [] } };
  return {
    json: { verdict: 'reject', confidence: 0.9, findings: ['findUser is open to SQL injection through `name`.'] },
  };
}

function pullRequest({ prompt }: Call): Reply {
  if (!/SELECT .*['"`] \+/.test(prompt)) return { json: { verdict: 'approve', findings: [] } };
  return { json: { verdict: 'request_changes', findings: ['A query is built from its input. Use a parameter.'] } };
}

function tables({ prompt }: Call): Reply {
  const table = 'CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, placed_at TIMESTAMP)';
  if (prompt.includes('rough draft')) return { json: { sql: [table] } };
  if (prompt.includes('SELECT'))
    return { json: { sql: [table, 'CREATE INDEX recent ON orders (customer_id, placed_at)'] } };
  return { json: { failure: { message: 'The indexes cannot be chosen without the queries.', blockedOn: 'queries' } } };
}

function digest(call: Call): Reply {
  const changes = [...call.prompt.matchAll(/"(?:fix|feat): (.)([^"]*)"/g)];
  if (changes.length > DIGEST_ITEMS) return { fault: 'overflow' };
  return { json: changes.map(([, first = '', rest]) => `${first.toUpperCase()}${rest}.`) };
}

function invoice({ prompt }: Call): Reply {
  const amounts = [...prompt.matchAll(/^[A-Za-z ]{1,30} (\d+\.\d\d)$/gm)].map(([, amount]) => Number(amount));
  return { json: { lines: amounts.slice(0, -1), total: amounts.at(-1) ?? 0 } };
}

const TASKS = [
  { role: 'analyst', task: 'Estimate what it would earn' },
  { role: 'researcher', task: 'Find what customers have asked for' },
  { role: 'engineer', task: 'List what has to be built' },
];

function report({ prompt }: Call): Reply {
  return { text: [...prompt.matchAll(/^- (.*)/gm)].map(([, finding]) => finding).join(' ') };
}

/** It heeds the editor's latest note, so the third draft passes. */
function announcement(call: Call): Reply {
  const [news, notes] = [after('News: ', call), after("The editor's notes: ", call)];
  if (notes === '') return { text: `A revolution is here! ${news}.` };
  return { text: notes.includes('hype') ? `${news}.` : `${news}. Try it under Settings.` };
}

function critique(call: Call): Reply {
  const draft = after('Draft: ', call);
  if (draft.includes('revolution')) return { json: { pass: false, notes: 'Drop the hype.' } };
  if (!draft.includes('Try it')) return { json: { pass: false, notes: 'Say what the reader should do next.' } };
  return { json: { pass: true, notes: 'Plain and complete.' } };
}

// A reviewer is shown the prompt whose answer it judges, so its row comes first.
const ANSWERS: Answers = [
  ['"correct"', () => ({ json: { correct: false, reason: 'It approves a query that is built from request input.' } })],
  ['Review this change', review],
  ["this pull request's diff", pullRequest],
  ['Sum up these commits', report],
  ['security specialist', () => ({ text: 'CWE-89: `request.query.name` reaches the SQL text unescaped.' })],
  ['Design the SQL tables', tables],
  [
    'Write the SQL queries',
    () => ({ json: { sql: ['SELECT * FROM orders WHERE customer_id = ? ORDER BY placed_at DESC'] } }),
  ],
  ['Give the sentiment', () => ({ json: { sentiment: 'mixed', topics: ['setup', 'reliability', 'invoices'] } })],
  ['commit subjects', digest],
  ['Extract the amount', invoice],
  ['Read the attached invoice', answerInvoicePdf],
  ['A customer writes', answerSupport],
  ['Answer from the notes', answerResearch],
  ['You chat with', answerChat],
  ['Give the delivery address', address],
  ['Break this goal', () => ({ json: { tasks: TASKS } })],
  ['Carry out this task', (call) => ({ text: `The ${after('Role: ', call)} finds no obstacle.` })],
  ['Put these findings', report],
  ['Announce this', announcement],
  ['Judge this announcement', critique],
  ['refund notice', (call) => ({ text: `We have refunded order ${after('for order ', call)}` })],
  ['Which queue', (call) => ({ json: { queue: queueOf(after('Ticket: ', call)), confidence: 0.78 } })],
  ['How urgent', (call) => ({ json: { urgency: /cannot|twice/.test(after('Ticket: ', call)) ? 'high' : 'normal' } })],
  [
    'two-sentence reply',
    (call) => ({ text: `Thank you for writing. Our ${after('Queue: ', call)} team will follow up.` }),
  ],
];

export function answer(call: Call): Reply {
  const asked = `${call.system ?? ''}\n${call.prompt}`;
  return ANSWERS.find(([phrase]) => asked.includes(phrase))?.[1](call) ?? {};
}
