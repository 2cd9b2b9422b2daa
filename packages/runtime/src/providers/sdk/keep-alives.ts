/** How the lines start that only hold a connection open, less their spaces. An event's name comes before any data. */
const OPENINGS = [':', 'event:', 'id:', 'retry:', 'data:{"type":"ping"', 'data:{"type":"keepalive"', 'data:{}'];
const COMPARED_LENGTH = 64;

function isData(line: string): boolean {
  const start = line.replace(/\s/g, '');
  return !OPENINGS.some((opening) => start.startsWith(opening) || opening.startsWith(start));
}

/** Makes a function that takes each piece of one reply in turn, and tells whether it holds more than keep-alives. */
export function dataDetector(): (piece: string) => boolean {
  let openLine = '';
  return (piece) => {
    const lines = (openLine + piece).split('\n').map((line) => line.trimStart().slice(0, COMPARED_LENGTH));
    openLine = lines.at(-1) ?? '';
    return lines.some(isData);
  };
}
