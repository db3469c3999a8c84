import { responsesCodec } from "../wire/responses.ts";
import { makerDriver } from "./maker.ts";
import type { ConnectOptions, Driver } from "./providers.ts";
import type { Transport } from "./transport.ts";

export const createDriver = (transport: Transport, options: ConnectOptions): Driver =>
  makerDriver(responsesCodec, transport, options);
