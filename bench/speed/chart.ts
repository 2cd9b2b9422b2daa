import { written } from './report.ts';

export interface Panel {
  title: string;
  /** In steps a second, as the bars are. */
  floor: number;
  /** In pairs of equal durability. */
  bars: { label: string; isOurs: boolean; value: number }[];
}

const WIDTH = 760;
const MARGIN = 24;
const BARS_LEFT = 150;
const LONGEST_BAR = 520;
const HEADING = 72;
const PANEL = 152;
const [OURS, THEIRS, INK, FAINT] = ['#0f766e', '#a3adba', '#1f2937', '#5b6573'];

function panelOf({ title, floor, bars }: Panel, place: number): string {
  const longest = Math.max(...bars.map(({ value }) => value));
  const rows = bars.map(({ label, isOurs, value }, row) => {
    const y = 14 + 24 * row + 10 * Math.floor(row / 2);
    const width = Math.round((LONGEST_BAR * value) / longest);
    return `    <text x="${BARS_LEFT - 10}" y="${y + 14}" text-anchor="end">${label}</text>
    <rect x="${BARS_LEFT}" y="${y}" width="${width}" height="19" rx="2" fill="${isOurs ? OURS : THEIRS}"/>
    <text x="${BARS_LEFT + width + 8}" y="${y + 14}">${written(value)}</text>`;
  });
  return `  <g transform="translate(0 ${HEADING + 20 + PANEL * place})">
    <text x="${MARGIN}" font-weight="600" font-size="14">${title}</text>
    <text x="${WIDTH - MARGIN}" text-anchor="end" fill="${FAINT}">bare SQLite: ${written(floor)}</text>
${rows.join('\n')}
  </g>`;
}

export function chartOf(panels: Panel[]): string {
  const height = HEADING + PANEL * panels.length + 8;
  const title = 'Durable no-op steps a second';
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img" font-family="system-ui, sans-serif" font-size="13" fill="${INK}">
  <title>${title}</title>
  <rect width="100%" height="100%" rx="8" fill="#fff"/>
  <text x="${MARGIN}" y="34" font-size="18" font-weight="600">${title}</text>
  <text x="${MARGIN}" y="55" fill="${FAINT}">Longer is better. Synced steps wait for the disk. Each workload has its own scale.</text>
${panels.map(panelOf).join('\n')}
</svg>
`;
}
