import { Check, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from './button.tsx';

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  // Browsers keep the clipboard from pages that came over plain HTTP from another machine.
  if (!isSecureContext) return null;
  return (
    <Button
      variant="quiet"
      icon={copied ? Check : Copy}
      aria-label={copied ? 'Copied' : label}
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}
      onBlur={() => setCopied(false)}
    />
  );
}
