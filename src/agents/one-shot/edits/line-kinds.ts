const DECLARATION =
  /^\s*(?:(?:export|default|pub(?:\(\w+\))?|async|public|private|protected|static|final|abstract) )*(?:(?:def|fn|func|function\*?) [\w(].*[({:,]|(?:class|interface|struct|enum|trait|impl|type) \w.*[{:=]|(?:const|let|var|static) [\w{[].*=|import [\w{*"(]|from [\w.]+ import |use \w+::|package [\w.]+;?$|@\w|#\[)|^\s*(?:public|private|protected) \S+ .*[({;]|^\s*[A-Za-z_][\w.]*(?:: ?[\w[\]|, .]{1,60})? ?= ?[^=\s]/;
const SENTENCE = /^[*#>\d.\s-]{0,6}[A-Za-z`][^\s(=]*(?: [^\s=]+){2,}|^[*]{0,2}[A-Z][a-z]+(?: \w+)?[*:.!]+$/;
const STATEMENT = /^(?:#|\/[/*]|(?:if|elif|for|while|with|except|assert|raise|del|return|print)\b)/;

/** Whether a line starts a definition, an assignment or an import in any of the languages. */
export function declares(line: string): boolean {
  return DECLARATION.test(line.slice(0, 500));
}

export function isProseLine(line: string): boolean {
  return /^\S/.test(line) && !declares(line) && !STATEMENT.test(line) && SENTENCE.test(line.slice(0, 500));
}
