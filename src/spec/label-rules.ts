// Kubernetes' rules for whether a selector or a taint concerns a pod.

export interface Selector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

export interface Toleration {
  key?: string;
  operator?: string;
  value?: string;
  effect?: string;
  tolerationSeconds?: number;
}

/** An empty one selects all, and none selects nothing. */
export function selects(selector: Selector | undefined, labels: Record<string, string> = {}): boolean {
  if (!selector) return false;
  const { matchLabels = {}, matchExpressions = [] } = selector;
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values }) => {
      if (operator === "Gt" || operator === "Lt")
        return Math.sign(Number(labels[key]) - Number(values![0])) === (operator === "Gt" ? 1 : -1);
      const isMet = Object.hasOwn(labels, key) && (!operator.endsWith("In") || values!.includes(labels[key]!));
      return isMet === (operator === "In" || operator === "Exists");
    })
  );
}

/** For a NoExecute taint, as `key=value:NoExecute`. The first toleration that matches decides, and one with a time only delays. */
export function outlasts(taint: string, tolerations: Toleration[] = []): boolean {
  const [, key, value = ""] = /^([^=:]*)(?:=(.*))?:NoExecute$/.exec(taint) ?? [];
  const match = tolerations.find(
    (own) =>
      (!own.effect || own.effect === "NoExecute") &&
      (!own.key || own.key === key) &&
      (own.operator === "Exists" || (own.value ?? "") === value),
  );
  return match !== undefined && match.tolerationSeconds === undefined;
}
