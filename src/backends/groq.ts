import { chatCompletionsDriver } from "./openai-compatible.ts";
import type { Driver } from "./providers.ts";
import type { Transport } from "./transport.ts";

export const createDriver = (transport: Transport): Driver => chatCompletionsDriver(transport, "/openai/v1");
