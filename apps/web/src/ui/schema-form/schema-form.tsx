import { Component, lazy, type ReactNode, Suspense, useState } from 'react';
import { isRecord, tryParseJson } from '../../lib/json.ts';
import { CodeField } from '../code-field.tsx';
import { Loading } from '../states.tsx';

const Fields = lazy(() => import('./fields.tsx'));

interface SchemaFormProps {
  /** Names the JSON view. */
  label: string;
  /** Without one there is only the JSON view. */
  schema: unknown;
  /** The value as JSON, or blank while there is none. Fields that nobody filled in are not in it. */
  text: string;
  onChange(text: string): void;
  /** What the server has against the value. */
  problems?: readonly string[];
  verdict?: string;
}

/** A form made from a JSON Schema, beside the JSON that it stands for. Either can be edited. */
export function SchemaForm({ label, schema, text, onChange, problems = [], verdict }: SchemaFormProps): ReactNode {
  const [leading, setLeading] = useState(text === '');
  const problem = text.trim() && tryParseJson(text).problem;
  return (
    <div className="flex gap-4 *:min-w-0 max-md:flex-col md:*:flex-1">
      {isRecord(schema) && (
        <UnlessUnsupported>
          <fieldset
            aria-label="Form"
            disabled={Boolean(problem)}
            onChange={() => setLeading(true)}
            onClickCapture={() => setLeading(true)}
            className="disabled:opacity-50"
          >
            <Suspense fallback={<Loading />}>
              <Fields schema={schema} text={text} onChange={onChange} leading={leading} />
            </Suspense>
          </fieldset>
        </UnlessUnsupported>
      )}
      <CodeField
        label={label}
        placeholder="JSON"
        value={text}
        onChange={(typed) => {
          setLeading(false);
          onChange(typed);
        }}
        problems={problem ? [problem] : problems}
        verdict={verdict}
      />
    </div>
  );
}

/** The library throws on a schema that it cannot draw. The JSON view takes any value. */
class UnlessUnsupported extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    return this.state.failed ? null : this.props.children;
  }
}
