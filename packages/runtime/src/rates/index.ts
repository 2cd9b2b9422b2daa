export { type LearnedPaceView, listLearnedPaces } from './view.ts';
