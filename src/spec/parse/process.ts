// What the kubelet and the control plane's components have in common.
import { line, map, matching, type Parser, refine, trimmed } from "./combinators";

export const absolutePath: Parser<string> = refine(
  matching(
    /^(?=.{2,1024}$)(\/[\w@+=:.-]{1,200})+$/,
    "an absolute path of letters, digits and @+=:._-, with no slash at its end",
  ),
  (path, place) => (/\/\.\.?(\/|$)/.test(path) ? place.refuse("holds . or ..; give the path itself") : path),
);

export const fileName: Parser<string> = matching(
  /^\w[\w.+-]{0,127}$/,
  "a file's name alone, of letters, digits and ._+-",
);

export function environment(reserved: RegExp = /^$/): Parser<Record<string, string>> {
  const name = matching(/^[A-Za-z_]\w*$/, "a variable's name, of letters, digits and underscores", trimmed);
  return map(
    refine(name, (value, place) =>
      reserved.test(value) ? place.refuse("is set by kubestrap; use another name") : value,
    ),
    line,
  );
}
