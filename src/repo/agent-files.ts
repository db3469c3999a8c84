const NAMES =
  /(^|\/)((CLAUDE|AGENTS?|GEMINI|QWEN)(\.\w+)?\.md|\.mcp\.json|opencode\.jsonc?|\.(cursor|windsurf|cline|roo)rules|\.aider\.conf\.yml|\.github\/copilot-instructions\.md)$/;
const FOLDERS =
  /(^|\/)(\.(claude|codex|agents|pi|gemini|qwen|opencode|cursor|windsurf|clinerules|roo|kiro)|\.github\/(instructions|prompts|agents|skills))(\/|$)/;
const FIXTURES = /(^|\/)(testdata|_*fixtures?_*|node_modules)\//;

/** Whether a path holds a coding agent's instructions or settings. */
export const isAgentFile = (path: string): boolean =>
  (NAMES.test(path) || FOLDERS.test(path)) && !FIXTURES.test(path);
