import { useIsMutating, useMutation } from '@tanstack/react-query';
import { Paperclip } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { uploadFile } from '../api/upload.ts';
import type { FileValue } from '../lib/files.ts';
import { Button } from './button.tsx';

const UPLOAD = ['upload'];

/** A form that was sent now would lack a file. */
export function useIsUploading(): boolean {
  return useIsMutating({ mutationKey: UPLOAD }) > 0;
}

interface UploadButtonProps {
  id?: string;
  children: string;
  onUploaded(file: FileValue): void;
}

export function UploadButton({ children, onUploaded, ...control }: UploadButtonProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const upload = useMutation({
    mutationKey: UPLOAD,
    mutationFn: uploadFile,
    networkMode: 'always',
    onSuccess: (file) => onUploaded(file),
  });
  return (
    <div className="flex min-w-0 flex-col items-start gap-1">
      <input
        {...control}
        ref={input}
        type="file"
        hidden
        onChange={({ target }) => {
          const [file] = target.files ?? [];
          if (file) upload.mutate(file);
          // So that the same file can be chosen again.
          target.value = '';
        }}
      />
      <Button icon={Paperclip} busy={upload.isPending} onClick={() => input.current?.click()}>
        {children}
      </Button>
      {upload.error && (
        <p role="alert" className="wrap-anywhere text-bad text-xs">
          {upload.error.message}
        </p>
      )}
    </div>
  );
}
