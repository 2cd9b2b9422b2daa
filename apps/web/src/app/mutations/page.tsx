export { MutationsPage as default } from '../../features/mutations/mutations-page.tsx';
