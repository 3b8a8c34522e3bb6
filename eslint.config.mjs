import eslint from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

/** Imports point one way: spec, renderers, components. Pulumi's types may be used anywhere. */
function layer(folder, forbidden) {
  const patterns = [{ group: forbidden }];
  if (folder !== "components") patterns.push({ group: ["@pulumi/*"], allowTypeImports: true });
  return {
    files: [`src/${folder}/**`],
    rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] },
  };
}

export default defineConfig(
  { ignores: ["dist", "build"] },
  eslint.configs.recommended,
  typescript.configs.recommended,
  { rules: { "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }] } },
  {
    files: ["src/**/*.ts", "lab/**/*.ts"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  layer("spec", ["**/renderers/**", "**/components/**", "**/cli/**", "**/lab/**"]),
  layer("renderers", ["**/components/**", "**/cli/**", "**/lab/**"]),
  layer("components", ["**/cli/**", "**/lab/**"]),
  layer("cli", ["**/lab/**"]),
);
