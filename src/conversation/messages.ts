export interface Message {
  readonly role: "system" | "user" | "assistant";
  readonly content: string;
}

/** Why a model is called: to answer a step, or to help a strategy prepare one. */
export const PURPOSES = ["step", "summary", "memory", "select", "helper"] as const;
export type Purpose = (typeof PURPOSES)[number];
