export { NotFoundPage as default } from '../features/shell/fallback-pages.tsx';
