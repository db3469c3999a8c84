/** The encodings whose rank tables js-tiktoken ships. */
export const ENCODINGS = [
  "o200k_base",
  "cl100k_base",
  "p50k_base",
  "p50k_edit",
  "r50k_base",
  "gpt2",
] as const;
export type Encoding = (typeof ENCODINGS)[number];
