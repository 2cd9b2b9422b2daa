import { Paperclip } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { uploadFile } from '../api/upload.ts';
import type { FileValue } from '../lib/files.ts';
import { Button } from './button.tsx';

interface UploadButtonProps {
  id?: string;
  children: string;
  onUploaded(file: FileValue): void;
}

export function UploadButton({ children, onUploaded, ...control }: UploadButtonProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [state, setState] = useState<{ busy?: boolean; problem?: string }>({});
  // The form may be edited while a file is on its way.
  const latest = useRef(onUploaded);
  latest.current = onUploaded;
  const send = async (file: File): Promise<void> => {
    setState({ busy: true });
    try {
      const stored = await uploadFile(file);
      latest.current(stored);
      setState({});
    } catch (error) {
      setState({ problem: (error as Error).message });
    }
  };
  return (
    <div className="flex min-w-0 flex-col items-start gap-1">
      <input
        {...control}
        ref={input}
        type="file"
        hidden
        onChange={({ target }) => {
          const [file] = target.files ?? [];
          if (file) void send(file);
          // So that the same file can be chosen again.
          target.value = '';
        }}
      />
      <Button icon={Paperclip} busy={state.busy} onClick={() => input.current?.click()}>
        {children}
      </Button>
      {state.problem && (
        <p role="alert" className="wrap-anywhere text-bad text-xs">
          {state.problem}
        </p>
      )}
    </div>
  );
}
