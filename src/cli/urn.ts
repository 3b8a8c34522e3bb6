/** A resource's types, from its outermost parent's to its own, and its name. */
export function parseUrn(urn = ""): { types: string[]; name: string } {
  const [, , types = "", ...name] = urn.split("::");
  return { types: types.split("$"), name: name.join("::") };
}
