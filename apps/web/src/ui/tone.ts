/** Set as `data-tone`, it gives the `tone` colours their value. */
export type Tone = 'neutral' | 'good' | 'bad' | 'warn' | 'busy' | 'repair';
