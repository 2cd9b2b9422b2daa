import type { OllamaModel } from './servers.ts';

/** The model was trained to call tools in these tags, but the template that comes with it has no place for tools. */
const TEMPLATE = `<|im_start|>system
{{ if .System }}{{ .System }}
{{ end }}
{{- if .Tools }}You can call these functions:
<tools>[{{ range $i, $tool := .Tools }}{{ if $i }}, {{ end }}{{ json $tool }}{{ end }}]</tools>

To call one, reply in this form and with nothing else:
<tool_call>[{"name": "its name", "arguments": {"parameter": "value"}}]</tool_call>
Once you have its result, answer the question in plain words.
{{- end }}<|im_end|>
{{ range .Messages }}
{{- if eq .Role "user" }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ else if eq .Role "tool" }}<|im_start|>user
<tool_response>{{ .Content }}</tool_response><|im_end|>
{{ else if eq .Role "assistant" }}<|im_start|>assistant
{{ .Content }}
{{- if .ToolCalls }}<tool_call>[{{ range $i, $call := .ToolCalls }}{{ if $i }}, {{ end }}{"name": "{{ $call.Function.Name }}", "arguments": {{ $call.Function.Arguments }}}{{ end }}]</tool_call>{{ end }}<|im_end|>
{{ end }}
{{- end }}<|im_start|>assistant
`;

export const TOOL_MODEL: OllamaModel = { repository: 'HuggingFaceTB/SmolLM2-1.7B-Instruct', template: TEMPLATE };
export const TOOL_MODEL_NAME = 'smollm2-1.7b-instruct';
