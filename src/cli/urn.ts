/** A resource's types, from its outermost parent's to its own, and its name. */
export function parseUrn(urn = ""): { types: string[]; name: string } {
  const [, , types = "", ...name] = urn.split("::");
  return { types: types.split("$"), name: name.join("::") };
}

/** The name of the Cluster or NodePool that has these workers. */
export function componentOfPool(urn: string): string {
  const { types, name } = parseUrn(urn);
  return name.replace(types.at(-2) === "kubestrap:index:NodePool" ? /\/workers$/ : /\/pools\/[^/]+$/, "");
}
