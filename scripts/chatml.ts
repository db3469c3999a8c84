/** How a model's own template frames a conversation, beyond plain ChatML. Each field is in Go's template language. */
export interface Dialect {
  readonly systemOpening: string;
  readonly beforeTools: string;
  readonly tool: string;
  readonly afterTools: string;
  /** Ends a system prompt that offers no tools. */
  readonly withoutTools: string;
  readonly toolResult: string;
  readonly replyOpening: string;
}

export const PLAIN: Dialect = {
  systemOpening: "",
  beforeTools: "\n\n### Tools\n\nThese are the functions that you can call:\n<tools>\n",
  tool: "{{ json .Function }}",
  afterTools:
    "</tools>\n\nTo call one, reply with its name and arguments as JSON inside <tool_call></tool_call> tags:\n" +
    '<tool_call>\n{"name": <function-name>, "arguments": <args-json-object>}\n</tool_call><|im_end|>\n',
  withoutTools: "<|im_end|>\n",
  toolResult: "<tool_response>\n{{ .Content }}\n</tool_response>",
  replyOpening: "",
};

/** A tool as Python prints a dictionary. Ollama gives a template the arguments in alphabetical order. */
const PYTHON_TOOL =
  "{{ with .Function }}{'name': '{{ .Name }}', 'description': '{{ .Description }}', " +
  "'parameters': {'type': 'object', 'properties': { {{- $comma := false }}" +
  "{{ range $name, $each := .Parameters.Properties }}{{ if $comma }}, {{ end }}{{ $comma = true }}" +
  "'{{ $name }}': {'type': '{{ $each.Type }}'" +
  "{{ with $each.Description }}, 'description': '{{ . }}'{{ end }}" +
  "{{ with $each.Items }}, 'items': {{ json . }}{{ end }}{{ with $each.Enum }}, 'enum': {{ json . }}{{ end }}}{{ end }}}, " +
  "'required': [{{ range $at, $name := .Parameters.Required }}{{ if $at }}, {{ end }}'{{ $name }}'{{ end }}]}}{{ end }}";

/**
 * Renders what the maker's template does with thinking off, which would use up a reply's tokens. The model keeps to its
 * format for calls only after the words that it was trained on, so those are read from that template. The date is fixed,
 * so that a run can be repeated.
 */
export function smolLm3(jinja: string): Dialect {
  const quoted = (pattern: RegExp): string => {
    const found = pattern.exec(jinja)?.[1];
    if (found === undefined)
      throw new Error("The model's chat template is not the one that this script knows.");
    return JSON.parse(found);
  };
  return {
    systemOpening:
      `## Metadata\n\n${quoted(/("Knowledge Cutoff Date: .*")/)}Today Date: 08 July 2025\n` +
      "Reasoning Mode: /no_think\n\n## Custom Instructions\n\n",
    beforeTools: `\n\n### Tools\n\n${quoted(/xml_tool_string=(".*")\)/)}`,
    tool: PYTHON_TOOL,
    afterTools: `${quoted(/xml_tool_string \+ ("<\/tools>.*")/)}\n\n<|im_end|>\n`,
    withoutTools: "\n\n",
    toolResult: "{{ .Content }}",
    replyOpening: "<think>\n\n</think>\n",
  };
}

/**
 * The Modelfile lines for a ChatML model that calls tools inside `<tool_call>` tags. Ollama does not run a model's
 * Jinja template, and offers tools only to a model whose template names them.
 */
export const chatMl = (dialect: Dialect): string => `TEMPLATE """<|im_start|>system
${dialect.systemOpening}{{ if .System }}{{ .System }}{{ else }}You are a helpful assistant.{{ end }}{{ if .Tools }}${dialect.beforeTools}{{ range .Tools }}${dialect.tool}
{{ end }}${dialect.afterTools}{{ else }}${dialect.withoutTools}{{ end }}{{ range .Messages }}{{ if eq .Role "assistant" }}<|im_start|>assistant
${dialect.replyOpening}{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
</tool_call>{{ end }}{{ end }}<|im_end|>
{{ else if eq .Role "tool" }}<|im_start|>user
${dialect.toolResult}<|im_end|>
{{ else if eq .Role "user" }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
${dialect.replyOpening}"""
PARAMETER stop "<|im_end|>"
PARAMETER stop "<|im_start|>"
`;
