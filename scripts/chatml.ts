/** How a model's own template frames a conversation, beyond plain ChatML. */
export interface Dialect {
  readonly systemOpening: string;
  readonly replyOpening: string;
  readonly beforeTools: string;
  readonly afterTools: string;
}

export const PLAIN: Dialect = {
  systemOpening: "",
  replyOpening: "",
  beforeTools: "These are the functions that you can call:\n<tools>\n",
  afterTools:
    "</tools>\n\nTo call one, reply with its name and arguments as JSON inside <tool_call></tool_call> tags:\n" +
    '<tool_call>\n{"name": <function-name>, "arguments": <args-json-object>}\n</tool_call>',
};

/**
 * With thinking off, which would use up a reply's tokens. The model keeps to its format for calls only after the words
 * that it was trained on, so those are taken from its own template.
 */
export function smolLm3(jinja: string): Dialect {
  const quoted = (pattern: RegExp): string | undefined =>
    JSON.parse(pattern.exec(jinja)?.[1] ?? "null") ?? undefined;
  return {
    systemOpening: "## Metadata\n\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n",
    replyOpening: "<think>\n\n</think>\n",
    beforeTools: quoted(/xml_tool_string=(".*")\)/) ?? PLAIN.beforeTools,
    afterTools: quoted(/xml_tool_string \+ ("<\/tools>.*")/) ?? PLAIN.afterTools,
  };
}

/**
 * The Modelfile lines for a ChatML model that calls tools inside `<tool_call>` tags. Ollama does not run a model's
 * Jinja template, and offers tools only to a model whose template names them.
 */
export const chatMl = ({
  systemOpening,
  replyOpening,
  beforeTools,
  afterTools,
}: Dialect): string => `TEMPLATE """<|im_start|>system
${systemOpening}{{ if .System }}{{ .System }}{{ else }}You are a helpful assistant.{{ end }}{{ if .Tools }}

### Tools

${beforeTools}{{ range .Tools }}{{ json .Function }}
{{ end }}${afterTools}{{ end }}<|im_end|>
{{ range .Messages }}{{ if eq .Role "assistant" }}<|im_start|>assistant
${replyOpening}{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
</tool_call>{{ end }}{{ end }}<|im_end|>
{{ else if eq .Role "tool" }}<|im_start|>user
<tool_response>
{{ .Content }}
</tool_response><|im_end|>
{{ else if eq .Role "user" }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
${replyOpening}"""
PARAMETER stop "<|im_end|>"
PARAMETER stop "<|im_start|>"
`;
