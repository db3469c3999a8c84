import fc from "fast-check";
import { getEncoding } from "js-tiktoken";
import { expect, test } from "vitest";
import { loadTokenizer } from "../../../src/conversation/tokenizer.ts";
import { prefixFinder } from "../../../src/report/html/cells/prefix.ts";
import { createTextStore } from "../../../src/report/html/cells/text-store.ts";

const textOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 20 });

test.each(["o200k_base", "cl100k_base"] as const)(
  "a prefix ends where %s's own decoder ends it",
  async (encoding) => {
    const findPrefixEnd = prefixFinder(await loadTokenizer(encoding));
    const reference = getEncoding(encoding);
    const text = textOf("def", " ", "  ", "\n", "1", "é", "龘", "🧪", "<|endoftext|>", "):");
    fc.assert(
      fc.property(text, text, fc.nat(), (first, content, cut) => {
        const ids = reference.encode(content, [], []);
        const taken = cut % (ids.length + 1);
        const messages = [
          { role: "system", content: first },
          { role: "user", content },
        ] as const;
        const tokens = 4 + reference.encode(first, [], []).length + 3 + taken;
        const expected = reference.decode(ids.slice(0, taken)).replace(/\uFFFD$/, "");
        expect(findPrefixEnd(messages, tokens)).toEqual({ messages: 1, text: expected });
      }),
      { seed: 1 },
    );
  },
);

test("the store gives back every text that it kept, whatever it forgot between them", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(textOf("a", "b", "\n```\n"), fc.boolean())), (additions) => {
      const store = createTextStore();
      const kept = additions.flatMap(([text, fits]) => {
        const id = store.add(text);
        return store.keepWithin(fits ? 1e6 : 0) === undefined ? [] : [{ id, text }];
      });
      const pieces = store.pieces.map(({ markup }) => markup.slice("<p>".length, -"</p>".length));
      expect(new Set(pieces).size).toBe(pieces.length);
      for (const { id, text } of kept)
        expect(store.texts[id].map((piece) => pieces[piece]).join("")).toBe(text);
    }),
    { seed: 1 },
  );
});
