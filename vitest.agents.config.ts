import { defineConfig } from "vitest/config";

// Apart from `npm test`, since it needs the real programs: see scripts/with-real-agents.sh.
export default defineConfig({
  test: { include: ["test/real-agents/**/*.test.ts"], testTimeout: 900_000 },
});
