import eslint from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

/** Each folder of `src` imports only from those before it. */
const LAYERS = ["args", "spec", "renderers", "protocol", "driver", "components", "cli"];

/** The same within `src/components`, whose four components come last. */
const COMPONENT_LAYERS = ["engine", "inputs", "pki", "preview", "graph"];

const later = (layers, layer) => layers.slice(layers.indexOf(layer) + 1);

function restrict(folder, forbidden, ownPatterns = []) {
  const patterns = [{ regex: `^[./]+/(src/)?(${[...forbidden, "lab"].join("|")})(/|$)` }, ...ownPatterns];
  return {
    files: [`src/${folder}/**`],
    rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] },
  };
}

// Only components load Pulumi, so that the command line and the driver start without it.
const WITHOUT_PULUMI = { group: ["@pulumi/*"], allowTypeImports: true };

const importRules = [
  ...LAYERS.slice(0, -2).map((layer) => restrict(layer, later(LAYERS, layer), [WITHOUT_PULUMI])),
  restrict("components", ["cli"]),
  ...COMPONENT_LAYERS.map((layer) =>
    restrict(`components/${layer}`, [...later(COMPONENT_LAYERS, layer), "cli"], [{ regex: "^\\.\\./[\\w-]+$" }]),
  ),
  restrict("cli", ["components"], [WITHOUT_PULUMI]),
];

export default defineConfig(
  { ignores: ["dist", "build"] },
  eslint.configs.recommended,
  typescript.configs.recommended,
  { rules: { "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }] } },
  {
    files: ["src/**/*.ts", "lab/**/*.ts"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  importRules,
);
