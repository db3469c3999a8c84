import { type Message, sameMessage } from "../../conversation/messages.ts";

/** Notes which pieces of a request's body each of its messages was read from, so that others can take their place. */
export function traceMessages<Piece>(messages: readonly Message[]) {
  const sources = new Map<number, Piece[]>();
  /** Pieces that are part of no message, such as more tools. Each stays, ahead of the message that it was ahead of. */
  const fixed: { before: number; piece: Piece }[] = [];
  let last = messages.at(-1);

  return {
    /** Call this after reading each piece. Thinking belongs to the reply that it is part of, or that follows it. */
    note(piece: Piece, isThinking: boolean): void {
      const wasRead = messages.at(-1) !== last;
      last = messages.at(-1);
      const at = messages.length - Number(wasRead || (isThinking && last?.role === "assistant"));
      if (wasRead || isThinking) sources.set(at, [...(sources.get(at) ?? []), piece]);
      else fixed.push({ before: at, piece });
    },
    /** The pieces for `wanted`. What is unchanged stays as the program wrote it, with its cache marks and thinking. */
    piecesFor(
      wanted: readonly Message[],
      write: { message(message: Message): Piece[]; result(piece: Piece, text: string): Piece },
    ): Piece[] {
      const unused = new Set(messages.keys());
      const places = wanted
        .toReversed()
        .map((message) => {
          const isIt = (own: Message, at: number): boolean =>
            unused.has(at) &&
            (message.role === "tool"
              ? own.role === "tool" && own.callId === message.callId
              : sameMessage(own, message));
          const at = messages.findLastIndex(isIt);
          unused.delete(at);
          return at;
        })
        .reverse();
      const waiting = [...fixed];
      const fixedUpTo = (at: number): Piece[] =>
        waiting.splice(0, waiting.findLastIndex(({ before }) => before <= at) + 1).map(({ piece }) => piece);
      const pieces = wanted.flatMap((message, index) => {
        const at = places[index] as number;
        if (at < 0) return write.message(message);
        const isSame = messages[at]?.content === message.content;
        const own = (sources.get(at) ?? []).map((each) =>
          isSame ? each : write.result(each, message.content),
        );
        return [...fixedUpTo(at), ...own];
      });
      return [...pieces, ...fixedUpTo(messages.length), ...(sources.get(messages.length) ?? [])];
    },
  };
}
