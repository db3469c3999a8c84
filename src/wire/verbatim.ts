import type { Reply } from "../conversation/exchange.ts";
import { StoppedError } from "../core/errors.ts";

export type Body = Readonly<Record<string, unknown>>;

/** The routes of the makers' own APIs. */
export type MakerRoute = "/v1/messages" | "/v1/responses";

/** Takes a reply back to a program as it arrives. */
export interface ReplySink {
  start(status: number, headers: Readonly<Record<string, string | string[]>>): void;
  write(text: string): void;
  /** The provider dropped the connection, and so the program's is dropped too. */
  drop(): void;
  /** Hears of the whole reply, under the id by which a later request may name it. */
  finish(id: string, reply: Reply): void;
}

/** A program's request as it came, for a provider that speaks its protocol. */
export interface Verbatim {
  readonly route: string;
  /** With its question mark, or empty. */
  readonly query: string;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: Body;
  /** The very bytes are sent on for as long as `body` is still this one. */
  readonly original: { readonly body: Body; readonly text: string };
  readonly sink: ReplySink;
}

/** The provider's failure has gone back to the program, which may try again, or in another way. */
export class PassedBack extends StoppedError {}
