const DELIMITERS = ['\t', ',', ';', '|'];
/** What a column may be called: a few words that start with no digit and end no sentence. */
const LABEL = /^(?=[\p{L}_#$€£%])[^\s@:!?{}=]+( [^\s@:!?{}=]+){0,7}$/u;
const MARKDOWN_HEAD = /^\n*[^|\n]*\|[^\n]*\n[ |:]*-[ |:-]*\r?\n/;
const MOST_SAMPLED = 20;
const LONGEST_HEADER = 20_000;

/** Each has its line end, so that together they are the text. */
export interface Table {
  header: string;
  rows: string[];
}

/** The text as a table in CSV, TSV or Markdown, if it is one and has a header. */
export function tableOf(text: string): Table | undefined {
  const start = /^\n*[^\n]+\n[^\n]*\n?/.exec(text)?.[0] ?? '';
  if (start.trim() === '' || start.indexOf('\n') > LONGEST_HEADER) return undefined;
  const [head] = MARKDOWN_HEAD.exec(start.slice(0, 2 * LONGEST_HEADER)) ?? [];
  if (head) {
    const rows = text.slice(head.length).match(/[^\n]+\s*/g) ?? [];
    return rows.length > 0 && rows.every((row) => row.includes('|')) ? { header: head, rows } : undefined;
  }
  for (const delimiter of DELIMITERS.filter((each) => start.includes(each))) {
    const [header, ...rows] = recordsOf(text, delimiter);
    const sample = rows.slice(0, MOST_SAMPLED).map((row) => row.cells);
    if (header && isHeader(header.cells, sample)) return { header: header.text, rows: rows.map((row) => row.text) };
  }
  return undefined;
}

/** A cell in quotes may hold the delimiter and line breaks. Only the first records' cells are kept. */
function recordsOf(text: string, delimiter: string): { text: string; cells: string[] }[] {
  const cell = new RegExp(
    `(?: *"([^"]*(?:""[^"]*)*)"[ \\r]*|([^${delimiter}\\n]*))([${delimiter}]|\\n[\\r\\n]*|$)`,
    'y',
  );
  const records: { text: string; cells: string[] }[] = [];
  let cells: string[] = [];
  cell.lastIndex = /^[\uFEFF\r\n]*/.exec(text)?.[0].length ?? 0;
  for (let start = 0; start < text.length; ) {
    const [, quoted, bare = '', end] = cell.exec(text) as RegExpExecArray;
    if (records.length <= MOST_SAMPLED) cells.push((quoted ?? bare).trim());
    if (end === delimiter) continue;
    records.push({ text: text.slice(start, cell.lastIndex), cells });
    [start, cells] = [cell.lastIndex, []];
  }
  return records;
}

/** A first row that is data must not be repeated, so it counts only if it reads as names and unlike the rows below. */
function isHeader(names: string[], rows: string[][]): boolean {
  if (names.length < 2 || rows.length === 0 || rows.some((row) => row.length !== names.length)) return false;
  const shapeOf = (cell = ''): string => cell.replace(/\d+/g, '0');
  const isUnlikeRows = (name: string, column: number): boolean =>
    rows.every((row) => shapeOf(row[column]) !== shapeOf(name));
  const isLabel = (name: string): boolean => LABEL.test(name) && !/\S \S+ \S+\.$/.test(name);
  const named = [...names.entries()].filter(([, name]) => name !== '');
  return named.length > 0 && named.every(([column, name]) => isLabel(name) && isUnlikeRows(name, column));
}
