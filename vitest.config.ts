import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/live/**", "test/package/**", "test/real-agents/**", "test/fixtures/**"],
    globalSetup: ["test/support/cache-folder.ts"],
    // The default leaves a core idle, though most tests spend their time waiting for a child process.
    maxWorkers: "100%",
    // Many tests start real interpreters and servers, which a busy machine slows severalfold.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
