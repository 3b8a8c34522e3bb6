// What upstream checks in code, and so cannot be read from its types.

const AUDIT_STAGES = ["RequestReceived", "ResponseStarted", "ResponseComplete", "Panic"];
const SECURITY_LEVELS = ["privileged", "baseline", "restricted"];

/** The only values of a field, or of a list's items, by `<type>.<field>`. */
export const CHOICES: Record<string, string[]> = {
  "AuditPolicy.omitStages": AUDIT_STAGES,
  "PolicyRule.omitStages": AUDIT_STAGES,
  "PolicyRule.level": ["None", "Metadata", "Request", "RequestResponse"],
  "PodSecurityDefaults.enforce": SECURITY_LEVELS,
  "PodSecurityDefaults.audit": SECURITY_LEVELS,
  "PodSecurityDefaults.warn": SECURITY_LEVELS,
  "AuthorizerConfiguration.type": ["Node", "RBAC", "Webhook", "ABAC", "AlwaysAllow", "AlwaysDeny"],
  "WebhookConfiguration.failurePolicy": ["NoOpinion", "Deny"],
  "KubeletConfiguration.cpuManagerPolicy": ["none", "static"],
  "KubeletConfiguration.memoryManagerPolicy": ["None", "Static"],
  "KubeletConfiguration.topologyManagerPolicy": ["none", "best-effort", "restricted", "single-numa-node"],
  "KubeletConfiguration.topologyManagerScope": ["container", "pod"],
  "KubeletConfiguration.hairpinMode": ["promiscuous-bridge", "hairpin-veth", "none"],
  "KubeProxyConfiguration.mode": ["nftables", "iptables", "ipvs"],
  "ScoringStrategy.type": ["LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"],
};

/** By type. */
export const REQUIRED: Record<string, string[]> = {
  AuditPolicy: ["rules"],
  PolicyRule: ["level"],
  JWTAuthenticator: ["issuer", "claimMappings"],
  Issuer: ["url", "audiences"],
  ClaimMappings: ["username"],
  AuthorizerConfiguration: ["type", "name"],
  WebhookConfiguration: ["timeout", "subjectAccessReviewVersion", "failurePolicy", "connectionInfo"],
  PluginConfig: ["name"],
};
