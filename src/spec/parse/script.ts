import { type Parser, refine } from "./combinators";
import { fileText } from "./documents";

// A script from a Windows editor would not find its interpreter.
export const script: Parser<string> = refine(
  fileText,
  (value) =>
    value
      .replace(/^\uFEFF/, "")
      .replace(/\r\n?/g, "\n")
      .trimStart() || undefined,
);
