// What a file is for, told from its path as the common test runners tell it.

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|__snapshots__|__mocks__|__fixtures__|testdata)\//i;
const TEST_NAME = /(^|\/)(test[_-][^/]*|[^/]*[._-](test|spec)s?|tests?|[^/]*[a-z\d](Tests?|Spec))\.\w+$/;
const TEST_SETUP = /(^|\/)(conftest\.py|[^/]*\.snap)$/;
const TEST_DATA = /(^|\/)(testdata|_*fixtures?_*|__snapshots__|__mocks__|helpers?|support)\//;
const CODE =
  /\.(py|[cm]?[jt]sx?|go|rs|rb|java|kt|scala|cs|fs|php|swift|c|cc|cpp|h|hpp|exs?|erl|hs|ml|clj|lua|dart|zig|jl|r|pl|pm|t|sh|bash|bats|vue|svelte)$/i;
const PROSE =
  /\.(md|mdx|rst|adoc)$|(^|\/)(docs?\/|(CHANGE|NEWS|HISTORY|AUTHORS|LICEN[SC]E|README)[A-Z]*(\.txt)?$)/;
/** Maven's and Gradle's layout says outright what is source and what is test. */
const SOURCE_SET =
  /(?:^|\/)src\/(main|\w+Main|test|\w+Test|testFixtures)\/(java|kotlin|scala|groovy|resources)\//;
const ONLY_FOR_TESTS = /^tests?\/|(^|\/)(__\w+__|testdata|_*fixtures?_*)\/|\.go$/i;

export const isCode = (path: string): boolean => CODE.test(path);
export const isProse = (path: string): boolean => PROSE.test(path);

/** A runner takes one language. */
export const runnerLanguageOf = (path: string): string =>
  (/\.\w+$/.exec(path)?.[0] ?? "").replace(/^\.[cm]?[jt]sx?$/, ".js");

/** A test, or data or set-up for one, going by its path alone. */
export function isTestFile(path: string): boolean {
  // Go itself decides by the name, and a package called test or spec is ordinary code.
  if (path.endsWith(".go")) return /_test\.go$|(^|\/)testdata\//.test(path);
  const sourceSet = SOURCE_SET.exec(path)?.[1];
  if (sourceSet && !ONLY_FOR_TESTS.test(path)) return !/main$/i.test(sourceSet);
  return TEST_FOLDER.test(path) || TEST_SETUP.test(path) || (isCode(path) && TEST_NAME.test(path));
}

/** Its path is that of a test, but source can have such a path too. */
export const mayBeSource = (path: string): boolean =>
  isTestFile(path) && ![ONLY_FOR_TESTS, TEST_SETUP, SOURCE_SET].some((sure) => sure.test(path));

/** A file that a runner would take for a test by its name. */
export const isNamedTest = (path: string): boolean =>
  isCode(path) && isTestFile(path) && TEST_NAME.test(path) && !/(^|\/)testdata\//.test(path);

/** Those of some test files that can be given to a runner: the ones named as tests, or else any code among them. */
export function runnableTests(paths: readonly string[]): string[] {
  const code = paths.filter(
    (path) => isCode(path) && !TEST_SETUP.test(path) && !path.endsWith("__init__.py"),
  );
  const named = code.filter(isNamedTest);
  return named.length > 0 ? named : code.filter((path) => !TEST_DATA.test(path));
}
