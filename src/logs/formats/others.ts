import { atif } from "./atif.ts";
import { chatMessages, miniSweAgent } from "./chat-messages.ts";
import { codex } from "./codex.ts";
import { copilotCli } from "./copilot-cli.ts";
import { geminiCli } from "./gemini-cli.ts";
import { journal } from "./journal.ts";
import { opencode } from "./opencode.ts";
import { pi, piTranscript } from "./pi.ts";
import type { LogFormat } from "./reader.ts";
import { sweAgent } from "./swe-agent.ts";

/** The first that recognizes a value is taken. */
export const OTHER_FORMATS: readonly LogFormat[] = [
  codex,
  pi,
  geminiCli,
  copilotCli,
  journal,
  opencode,
  atif,
  sweAgent,
  piTranscript,
  miniSweAgent,
  chatMessages,
];
