/** `$…$` that is no price or shell variable, `$$…$$`, `\(…\)`, `\[…\]`, or a command outside them. */
const MATH =
  /\$\$([^$]{0,500}(?:\\\$[^$]{0,500})?)\$\$|(?<![\w"'\\])\$((?:[^$\n\\]|\\.){1,500})\$(?![\w{])|\\[([]([\s\S]{1,500}?)\\[)\]]|((?:\\(?:boxed|[dt]?frac|text\w{0,2})\{|\\left\b|\d\{,\})[^\n]{1,500})/g;
const NUMBER = String.raw`-?\d[\d,]{0,20}(?:\.\d{1,20})?`;
const FRACTION = new RegExp(
  String.raw`(?:(?<![\d.])(\d{1,9}) ?)?\\[dt]?frac ?(?:\{(${NUMBER})\} ?\{(${NUMBER})\}|(\d)(\d))`,
  "g",
);
const GROUP = String.raw`\{((?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}\}){0,500})\}`;
const BOXED = new RegExp(String.raw`\\boxed ?${GROUP}`, "g");

const SYMBOLS: Readonly<Record<string, string>> = {
  times: " * ",
  cdot: " * ",
  div: " / ",
  approx: " ~",
  neq: " != ",
  lceil: "ceil(",
  rceil: ")",
  lfloor: "floor(",
  rfloor: ")",
  to: " -> ",
  rightarrow: " -> ",
  Rightarrow: " => ",
};

const numberIn = (written: string): number => Number(written.replaceAll(",", ""));

/** A command that is not understood stays as a word or a call, so that `\sqrt{16}` and `3\pi` are not 16 and 3. */
const asText = (math: string): string =>
  math
    .replace(/(?<=\d)(?:\{,\}|,?\\[,!; ])(?=\d{3}(?!\d))/g, ",")
    .replace(/\{([.,-])\}/g, "$1")
    .replace(/\\(?:text|math)[a-z]{0,2} ?\{([^{}]{0,500})\}/g, "$1")
    .replace(/\\(?:left|right|q?quad|displaystyle)\b|\\[,;:! ]|\\\$/g, " ")
    .replace(/(?<=\d) ?\\(?:times|cdot) ?10\^(?:\{(-?\d{1,3})\}|(\d))/g, "e$1$2")
    .replace(/(?<![\d.])(\d{1,4})\^(?:\{(-?\d{1,2})\}|(\d)(?!\d))/g, (_, base, braced, digit) =>
      String(base ** (braced ?? digit)),
    )
    .replace(FRACTION, (_, whole = "0", ...parts: string[]) => {
      const [above = "", below = ""] = parts.slice(0, 4).filter((part) => part !== undefined);
      return String(Number(whole) + numberIn(above) / numberIn(below));
    })
    .replace(
      /\\([a-zA-Z]{1,20})(?:\{([^{}]{0,200})\}|(?<=\\l(?:ceil|floor)) )?/g,
      (_, name: string, argument?: string) =>
        Object.hasOwn(SYMBOLS, name) ? (SYMBOLS[name] as string) : argument ? `${name}(${argument})` : name,
    )
    .replace(/(?<=[\^_])\{([^{}]{0,50})\}/g, "$1")
    .replace(/\\(?=[{}_%#&])/g, "")
    .replace(/\s+/g, " ")
    .trim();

/** Mathematics as plain text on one line. A boxed value is the reply's answer. */
export const withoutLatex = (reply: string): string =>
  reply.replace(MATH, (_, ...forms: (string | undefined)[]) => {
    const math = forms.slice(0, 4).find((form) => form !== undefined) ?? "";
    return asText(math.replace(BOXED, " the answer is $1 "));
  });
