import { defineConfig } from "vitest/config";

/** They play long runs, or thousands of simulated ones, to check what the docs claim. */
const FIGURES = ["test/figures/**/*.test.ts"];
/** They drive other makers' test runners. */
const TOOLCHAINS = ["test/scenarios/runners.test.ts"];
const OWN_CONFIGS = ["test/live/**", "test/package/**", "test/real-agents/**"];

const project = (name: string, include: string[], exclude: string[] = []) => ({
  test: {
    name,
    include,
    exclude,
    // Files share a worker, so the source and the tokenizer load once. A test must put back what it changes.
    isolate: false,
    unstubEnvs: true,
    restoreMocks: true,
    // Many tests start real interpreters and servers, which a busy machine slows severalfold.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});

export default defineConfig({
  test: {
    globalSetup: ["test/support/cache-folder.ts", "test/support/build-command.ts"],
    // The default leaves a core idle, though most tests spend their time waiting for a child process.
    maxWorkers: "100%",
    projects: [
      project("main", ["test/**/*.test.ts"], [...FIGURES, ...TOOLCHAINS, ...OWN_CONFIGS, "test/fixtures/**"]),
      project("figures", FIGURES),
      project("toolchains", TOOLCHAINS),
    ],
  },
});
