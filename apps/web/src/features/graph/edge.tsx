import type { ReactNode } from 'react';
import type { Tone } from '../../ui/tone.ts';

/** An edge from `layOut`, with its arrowhead. */
export function GraphEdge({
  path,
  tone = 'neutral',
  dashed,
}: {
  path: string;
  tone?: Tone;
  dashed?: boolean;
}): ReactNode {
  const end = path.slice(path.lastIndexOf(' ') + 1);
  return (
    <g data-tone={tone}>
      <path
        d={path}
        fill="none"
        strokeDasharray={dashed ? 4 : undefined}
        strokeWidth={tone === 'neutral' ? 1.25 : 1.75}
        className="stroke-tone-fill"
      />
      <path d={`M${end}m-3.5,-0.5h7l-3.5,6z`} className="fill-tone-fill" />
    </g>
  );
}
