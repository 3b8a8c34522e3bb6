/** A resource's types, from its outermost parent's to its own, and its name. */
export function parseUrn(urn = ""): { types: string[]; name: string } {
  const [, , types = "", ...name] = urn.split("::");
  return { types: types.split("$"), name: name.join("::") };
}

export function typeOf({ urn }: { urn: string }): string | undefined {
  return parseUrn(urn).types.at(-1);
}

/** As `<project>/<stack>`. */
export function stackOf(urn: string): string {
  const [start = "", project] = urn.split("::");
  return `${project}/${start.replace("urn:pulumi:", "")}`;
}

/** For a child whose name is its parent's, and one word more. */
export function parentOf(urn: string): string {
  const [scheme, project] = urn.split("::");
  const { types, name } = parseUrn(urn);
  return [scheme, project, types.slice(0, -1).join("$"), name.replace(/\/[^/]+$/, "")].join("::");
}

/** The name of the Cluster or NodePool that has these workers. */
export function componentOfPool(urn: string): string {
  const { types, name } = parseUrn(urn);
  return name.replace(types.at(-2) === "kubestrap:index:NodePool" ? /\/workers$/ : /\/pools\/[^/]+$/, "");
}
