// Finds places between two entries of a collection. These are guesses, which `yaml-pieces.ts` has the parser confirm.

export interface YamlCut {
  at: number;
  /** The column of the entry that follows, and whether it is a list's. Nothing within brackets. */
  line?: { column: number; isItem: boolean };
  /** The brackets that are open there, outermost first. */
  brackets: string[];
}

const PROPERTIES = String.raw`(?:[&!]\S*[ \t]+){0,2}`;
const KEY = String.raw`(?:"[^"\n]{0,999}"|'[^'\n]{0,999}'|[^\s"'[{#|>&!?:][^\n#]{0,999}?):(?:[ \t]+|(?=\n))`;
/** A line up to its value. */
const LINE = new RegExp(String.raw`(?:--- +)?( *)((?:-(?: +|(?=\n))){0,99})${PROPERTIES}(${KEY})?${PROPERTIES}`, 'y');
/** What matters within brackets. A quote opens a text only where a value starts, and not as in `it's`. */
const SIGN = /[[\]{},]|["'](?<=[[{,:\n][ \t]*.)|#(?<=\s#)/g;
const [DOUBLE_QUOTE, SINGLE_QUOTE, INDENT] = [/\\.|"/gs, /''|'/g, / */y];

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function afterLine(text: string, at: number): number {
  return text.indexOf('\n', at) + 1 || text.length;
}

function afterQuoted(text: string, opening: number): number {
  const pattern = text[opening] === '"' ? DOUBLE_QUOTE : SINGLE_QUOTE;
  let found = matchAt(pattern, text, opening + 1);
  while (found && found[0].length > 1) found = pattern.exec(text);
  return found ? pattern.lastIndex : text.length;
}

/** The first line after a block of text, whose own lines are blank or further in than `column`. */
function afterBlock(text: string, header: number, column: number): number {
  for (let at = afterLine(text, header); ; at = afterLine(text, at)) {
    const indent = matchAt(INDENT, text, at)?.[0].length ?? 0;
    if (at === text.length || (indent <= column && text[at + indent] !== '\n')) return at;
  }
}

/** Cuts that lie at least `length` characters apart. */
export function* yamlCutsOf(text: string, length: number): Generator<YamlCut> {
  let due = length;

  function* inBrackets(opening: number): Generator<YamlCut, number> {
    const brackets: string[] = [];
    let at = opening;
    do {
      SIGN.lastIndex = at;
      if (!SIGN.test(text)) return text.length;
      at = SIGN.lastIndex;
      const sign = text[at - 1] as string;
      if (sign === '[' || sign === '{') brackets.push(sign);
      else if (sign === ']' || sign === '}') brackets.pop();
      else if (sign === '#') at = afterLine(text, at);
      else if (sign !== ',') at = afterQuoted(text, at - 1);
      else if (at >= due) {
        due = at + length;
        yield { at, brackets: [...brackets] };
      }
    } while (brackets.length > 0);
    return at;
  }

  for (let at = 0; at < text.length && due < text.length; ) {
    const [start = '', indent = '', dashes = '', key] = matchAt(LINE, text, at) ?? [];
    if (at >= due && (dashes || key)) {
      due = at + length;
      yield { at, line: { column: indent.length, isItem: dashes !== '' }, brackets: [] };
    }
    const value = at + start.length;
    const first = text[value];
    if (first === '|' || first === '>') at = afterBlock(text, value, indent.length + (key ? dashes.length : 0));
    else if (first === '[' || first === '{') at = afterLine(text, yield* inBrackets(value));
    else at = afterLine(text, first === '"' || first === "'" ? afterQuoted(text, value) : value);
  }
}
