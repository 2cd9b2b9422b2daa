import { createStore } from '../../lib/store.ts';

/** The address of the list of runs as it was last seen, filters and page included. */
export const lastList = createStore('/runs/');
