import javascript from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  {
    files: ["**/*.mjs"],
    ...javascript.configs.recommended,
    languageOptions: { globals: globals.node },
  },
  {
    files: ["src/server/http/assets/*.js"],
    ...javascript.configs.recommended,
    languageOptions: { globals: globals.browser },
  },
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["examples/**/*.mts"] })),
  ...typescript.configs.strictTypeChecked.map((config) => ({
    ...config,
    files: ["node/src/*.{ts,mts}"],
  })),
  {
    files: ["node/src/*.{ts,mts}"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/no-unused-vars": ["error", { varsIgnorePattern: "^_" }] },
  },
];
