import { anthropicCodec } from "../wire/anthropic-messages.ts";
import { makerDriver } from "./maker.ts";
import type { ConnectOptions, Driver } from "./providers.ts";
import type { Transport } from "./transport.ts";

export const createDriver = (transport: Transport, options: ConnectOptions): Driver =>
  makerDriver(anthropicCodec, transport, options);
