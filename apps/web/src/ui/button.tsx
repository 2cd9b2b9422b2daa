import clsx from 'clsx';
import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

const VARIANTS = {
  primary: 'border-ink bg-ink text-surface hover:opacity-85',
  secondary: 'border-edge bg-surface shadow-xs hover:bg-hover',
  quiet: 'border-transparent text-muted hover:bg-hover hover:text-ink',
  danger: 'border-bad bg-bad text-surface hover:opacity-85',
};

type Variant = keyof typeof VARIANTS;

export function buttonClass(variant: Variant = 'secondary', iconOnly = false): string {
  return clsx(
    'inline-flex h-7 shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md border font-medium text-sm disabled:opacity-50 max-md:h-9',
    iconOnly ? 'w-7 max-md:w-9' : 'px-2.5',
    VARIANTS[variant],
  );
}

interface ButtonProps extends ComponentProps<'button'> {
  variant?: Variant;
  icon?: LucideIcon;
  busy?: boolean;
}

export function Button({ variant, icon: Icon, busy, disabled, className, children, ...props }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      title={props['aria-label']}
      disabled={disabled || busy}
      className={clsx(buttonClass(variant, !children), className)}
      {...props}
    >
      {busy ? <LoaderCircle className="motion-safe:animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}
