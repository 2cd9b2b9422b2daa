import {
  Braces,
  GitBranch,
  Inbox,
  LayoutDashboard,
  type LucideIcon,
  MailWarning,
  Network,
  Settings,
  Workflow,
  Zap,
} from 'lucide-react';

interface Screen {
  path: string;
  title: string;
  icon: LucideIcon;
}

const SCREENS: Screen[] = [
  { path: '/', title: 'Overview', icon: LayoutDashboard },
  { path: '/inbox/', title: 'Inbox', icon: Inbox },
  { path: '/runs/', title: 'Runs', icon: Workflow },
  { path: '/workflows/', title: 'Workflows', icon: Network },
  { path: '/breakers/', title: 'Breakers', icon: Zap },
  { path: '/mutations/', title: 'Mutations', icon: GitBranch },
  { path: '/dead-letters/', title: 'Dead letters', icon: MailWarning },
  { path: '/explorer/', title: 'API', icon: Braces },
  { path: '/settings/', title: 'Settings', icon: Settings },
];

/** Breakers are the whole tenant's, so a token for some workflows has no such screen. */
export function screensFor(seesAll: boolean): Screen[] {
  return SCREENS.filter(({ path }) => seesAll || path !== '/breakers/');
}
