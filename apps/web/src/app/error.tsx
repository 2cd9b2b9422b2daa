'use client';

export { ErrorPage as default } from '../features/shell/fallback-pages.tsx';
