// Written by `npm run generate` from Kubernetes' Go types. Do not edit.
import type { Input } from "@pulumi/pulumi";

/** `null` removes a default. */
type Field<T> = Input<T> | null;

export interface AnonymousAuthCondition {
  path?: Field<string>;
}

export interface AnonymousAuthConfig {
  conditions?: Field<Input<AnonymousAuthCondition>[]>;
  enabled?: Field<boolean>;
}

export interface AuditPolicy {
  apiVersion?: Field<string>;
  kind?: Field<string>;
  metadata?: Field<ObjectMeta>;
  omitManagedFields?: Field<boolean>;
  omitStages?: Field<Input<string>[]>;
  rules?: Field<Input<PolicyRule>[]>;
}

export interface AuthenticationConfiguration {
  anonymous?: Field<AnonymousAuthConfig>;
  apiVersion?: Field<string>;
  jwt?: Field<Input<JWTAuthenticator>[]>;
  kind?: Field<string>;
}

export interface AuthorizationConfiguration {
  apiVersion?: Field<string>;
  authorizers?: Field<Input<AuthorizerConfiguration>[]>;
  kind?: Field<string>;
}

export interface AuthorizerConfiguration {
  name?: Field<string>;
  type?: Field<string>;
  webhook?: Field<WebhookConfiguration>;
}

export interface ClaimMappings {
  extra?: Field<Input<ExtraMapping>[]>;
  groups?: Field<PrefixedClaimOrExpression>;
  uid?: Field<ClaimOrExpression>;
  username?: Field<PrefixedClaimOrExpression>;
}

export interface ClaimOrExpression {
  claim?: Field<string>;
  expression?: Field<string>;
}

export interface ClaimValidationRule {
  claim?: Field<string>;
  expression?: Field<string>;
  message?: Field<string>;
  requiredValue?: Field<string>;
}

export interface ClientConnectionConfiguration {
  acceptContentTypes?: Field<string>;
  burst?: Field<number>;
  contentType?: Field<string>;
  kubeconfig?: Field<string>;
  qps?: Field<number>;
}

export interface CrashLoopBackOffConfig {
  maxContainerRestartPeriod?: Field<string>;
}

export interface DefaultPreemptionArgs {
  apiVersion?: Field<string>;
  kind?: Field<string>;
  minCandidateNodesAbsolute?: Field<number>;
  minCandidateNodesPercentage?: Field<number>;
}

export interface DetectLocalConfiguration {
  bridgeInterface?: Field<string>;
  interfaceNamePrefix?: Field<string>;
}

export interface DynamicResourcesArgs {
  /** Only in 1.34, 1.35, 1.36, 1.37. */
  apiVersion?: Field<string>;
  /** Only in 1.35, 1.36, 1.37. */
  bindingTimeout?: Field<string>;
  /** Only in 1.34, 1.35, 1.36, 1.37. */
  filterTimeout?: Field<string>;
  /** Only in 1.34, 1.35, 1.36, 1.37. */
  kind?: Field<string>;
}

export interface EventRateLimitConfiguration {
  apiVersion?: Field<string>;
  kind?: Field<string>;
  limits?: Field<Input<Limit>[]>;
}

export interface Extender {
  bindVerb?: Field<string>;
  enableHTTPS?: Field<boolean>;
  filterVerb?: Field<string>;
  httpTimeout?: Field<string>;
  ignorable?: Field<boolean>;
  managedResources?: Field<Input<ExtenderManagedResource>[]>;
  nodeCacheCapable?: Field<boolean>;
  preemptVerb?: Field<string>;
  prioritizeVerb?: Field<string>;
  tlsConfig?: Field<ExtenderTLSConfig>;
  urlPrefix?: Field<string>;
  weight?: Field<number>;
}

export interface ExtenderManagedResource {
  ignoredByScheduler?: Field<boolean>;
  name?: Field<string>;
}

export interface ExtenderTLSConfig {
  caData?: Field<string>;
  caFile?: Field<string>;
  certData?: Field<string>;
  certFile?: Field<string>;
  insecure?: Field<boolean>;
  keyData?: Field<string>;
  keyFile?: Field<string>;
  serverName?: Field<string>;
}

export interface ExtraMapping {
  key?: Field<string>;
  valueExpression?: Field<string>;
}

export interface FormatOptions {
  json?: Field<JSONOptions>;
  text?: Field<TextOptions>;
}

export interface GroupResources {
  group?: Field<string>;
  resourceNames?: Field<Input<string>[]>;
  resources?: Field<Input<string>[]>;
}

export interface ImagePolicyWebhookConfiguration {
  imagePolicy?: Field<imagePolicyWebhookConfig>;
}

export interface InterPodAffinityArgs {
  apiVersion?: Field<string>;
  hardPodAffinityWeight?: Field<number>;
  ignorePreferredTermsOfExistingPods?: Field<boolean>;
  kind?: Field<string>;
}

export interface Issuer {
  audienceMatchPolicy?: Field<string>;
  audiences?: Field<Input<string>[]>;
  certificateAuthority?: Field<string>;
  discoveryURL?: Field<string>;
  /** Only in 1.34, 1.35, 1.36, 1.37. */
  egressSelectorType?: Field<string>;
  url?: Field<string>;
}

export interface JSONOptions {
  infoBufferSize?: Field<string | number>;
  splitStream?: Field<boolean>;
}

export interface JWTAuthenticator {
  claimMappings?: Field<ClaimMappings>;
  claimValidationRules?: Field<Input<ClaimValidationRule>[]>;
  issuer?: Field<Issuer>;
  userValidationRules?: Field<Input<UserValidationRule>[]>;
}

export interface KubeProxyConfiguration {
  apiVersion?: Field<string>;
  bindAddress?: Field<string>;
  bindAddressHardFail?: Field<boolean>;
  clientConnection?: Field<ClientConnectionConfiguration>;
  clusterCIDR?: Field<string>;
  configSyncPeriod?: Field<string>;
  conntrack?: Field<KubeProxyConntrackConfiguration>;
  detectLocal?: Field<DetectLocalConfiguration>;
  detectLocalMode?: Field<string>;
  enableProfiling?: Field<boolean>;
  featureGates?: Field<Record<string, Field<boolean>>>;
  healthzBindAddress?: Field<string>;
  hostnameOverride?: Field<string>;
  iptables?: Field<KubeProxyIPTablesConfiguration>;
  ipvs?: Field<KubeProxyIPVSConfiguration>;
  kind?: Field<string>;
  logging?: Field<LoggingConfiguration>;
  metricsBindAddress?: Field<string>;
  mode?: Field<string>;
  nftables?: Field<KubeProxyNFTablesConfiguration>;
  nodePortAddresses?: Field<Input<string>[]>;
  oomScoreAdj?: Field<number>;
  portRange?: Field<string>;
  showHiddenMetricsForVersion?: Field<string>;
  windowsRunAsService?: Field<boolean>;
  winkernel?: Field<KubeProxyWinkernelConfiguration>;
}

export interface KubeProxyConntrackConfiguration {
  maxPerCore?: Field<number>;
  min?: Field<number>;
  tcpBeLiberal?: Field<boolean>;
  tcpCloseWaitTimeout?: Field<string>;
  tcpEstablishedTimeout?: Field<string>;
  udpStreamTimeout?: Field<string>;
  udpTimeout?: Field<string>;
}

export interface KubeProxyIPTablesConfiguration {
  localhostNodePorts?: Field<boolean>;
  masqueradeAll?: Field<boolean>;
  masqueradeBit?: Field<number>;
  minSyncPeriod?: Field<string>;
  syncPeriod?: Field<string>;
}

export interface KubeProxyIPVSConfiguration {
  excludeCIDRs?: Field<Input<string>[]>;
  minSyncPeriod?: Field<string>;
  scheduler?: Field<string>;
  strictARP?: Field<boolean>;
  syncPeriod?: Field<string>;
  tcpFinTimeout?: Field<string>;
  tcpTimeout?: Field<string>;
  udpTimeout?: Field<string>;
}

export interface KubeProxyNFTablesConfiguration {
  masqueradeAll?: Field<boolean>;
  masqueradeBit?: Field<number>;
  minSyncPeriod?: Field<string>;
  syncPeriod?: Field<string>;
}

export interface KubeProxyWinkernelConfiguration {
  enableDSR?: Field<boolean>;
  forwardHealthCheckVip?: Field<boolean>;
  networkName?: Field<string>;
  rootHnsEndpointName?: Field<string>;
  sourceVip?: Field<string>;
}

export interface KubeSchedulerConfiguration {
  apiVersion?: Field<string>;
  clientConnection?: Field<ClientConnectionConfiguration>;
  delayCacheUntilActive?: Field<boolean>;
  enableContentionProfiling?: Field<boolean>;
  enableProfiling?: Field<boolean>;
  extenders?: Field<Input<Extender>[]>;
  kind?: Field<string>;
  leaderElection?: Field<LeaderElectionConfiguration>;
  parallelism?: Field<number>;
  percentageOfNodesToScore?: Field<number>;
  podInitialBackoffSeconds?: Field<number>;
  podMaxBackoffSeconds?: Field<number>;
  profiles?: Field<Input<KubeSchedulerProfile>[]>;
}

export interface KubeSchedulerProfile {
  percentageOfNodesToScore?: Field<number>;
  pluginConfig?: Field<Input<PluginConfig>[]>;
  plugins?: Field<Plugins>;
  schedulerName?: Field<string>;
}

export interface KubeletAnonymousAuthentication {
  enabled?: Field<boolean>;
}

export interface KubeletAuthentication {
  anonymous?: Field<KubeletAnonymousAuthentication>;
  webhook?: Field<KubeletWebhookAuthentication>;
  x509?: Field<KubeletX509Authentication>;
}

export interface KubeletAuthorization {
  mode?: Field<string>;
  webhook?: Field<KubeletWebhookAuthorization>;
}

export interface KubeletConfiguration {
  address?: Field<string>;
  allowedUnsafeSysctls?: Field<Input<string>[]>;
  apiVersion?: Field<string>;
  authentication?: Field<KubeletAuthentication>;
  authorization?: Field<KubeletAuthorization>;
  cgroupDriver?: Field<string>;
  cgroupRoot?: Field<string>;
  cgroupsPerQOS?: Field<boolean>;
  clusterDNS?: Field<Input<string>[]>;
  clusterDomain?: Field<string>;
  configMapAndSecretChangeDetectionStrategy?: Field<string>;
  containerLogMaxFiles?: Field<number>;
  containerLogMaxSize?: Field<string>;
  containerLogMaxWorkers?: Field<number>;
  containerLogMonitorInterval?: Field<string>;
  containerRuntimeEndpoint?: Field<string>;
  contentType?: Field<string>;
  cpuCFSQuota?: Field<boolean>;
  cpuCFSQuotaPeriod?: Field<string>;
  cpuManagerPolicy?: Field<string>;
  cpuManagerPolicyOptions?: Field<Record<string, Field<string>>>;
  cpuManagerReconcilePeriod?: Field<string>;
  crashLoopBackOff?: Field<CrashLoopBackOffConfig>;
  /** Only in 1.37. */
  defaultPodSysctls?: Field<Record<string, Field<string>>>;
  enableContentionProfiling?: Field<boolean>;
  enableControllerAttachDetach?: Field<boolean>;
  enableDebugFlagsHandler?: Field<boolean>;
  enableDebuggingHandlers?: Field<boolean>;
  enableProfilingHandler?: Field<boolean>;
  enableServer?: Field<boolean>;
  enableSystemLogHandler?: Field<boolean>;
  enableSystemLogQuery?: Field<boolean>;
  enforceNodeAllocatable?: Field<Input<string>[]>;
  eventBurst?: Field<number>;
  eventRecordQPS?: Field<number>;
  evictionHard?: Field<Record<string, Field<string>>>;
  evictionMaxPodGracePeriod?: Field<number>;
  evictionMinimumReclaim?: Field<Record<string, Field<string>>>;
  evictionPressureTransitionPeriod?: Field<string>;
  evictionSoft?: Field<Record<string, Field<string>>>;
  evictionSoftGracePeriod?: Field<Record<string, Field<string>>>;
  failCgroupV1?: Field<boolean>;
  failSwapOn?: Field<boolean>;
  featureGates?: Field<Record<string, Field<boolean>>>;
  fileCheckFrequency?: Field<string>;
  hairpinMode?: Field<string>;
  healthzBindAddress?: Field<string>;
  healthzPort?: Field<number>;
  httpCheckFrequency?: Field<string>;
  imageGCHighThresholdPercent?: Field<number>;
  imageGCLowThresholdPercent?: Field<number>;
  imageMaximumGCAge?: Field<string>;
  imageMinimumGCAge?: Field<string>;
  imagePullCredentialsVerificationPolicy?: Field<string>;
  imageServiceEndpoint?: Field<string>;
  iptablesDropBit?: Field<number>;
  iptablesMasqueradeBit?: Field<number>;
  kernelMemcgNotification?: Field<boolean>;
  kind?: Field<string>;
  kubeAPIBurst?: Field<number>;
  kubeAPIQPS?: Field<number>;
  kubeReserved?: Field<Record<string, Field<string>>>;
  kubeReservedCgroup?: Field<string>;
  kubeletCgroups?: Field<string>;
  localStorageCapacityIsolation?: Field<boolean>;
  logging?: Field<LoggingConfiguration>;
  makeIPTablesUtilChains?: Field<boolean>;
  maxOpenFiles?: Field<number>;
  maxParallelImagePulls?: Field<number>;
  maxPods?: Field<number>;
  memoryManagerPolicy?: Field<string>;
  /** Only in 1.36, 1.37. */
  memoryReservationPolicy?: Field<string>;
  memorySwap?: Field<MemorySwapConfiguration>;
  memoryThrottlingFactor?: Field<number>;
  mergeDefaultEvictionSettings?: Field<boolean>;
  nodeLeaseDurationSeconds?: Field<number>;
  nodeStatusMaxImages?: Field<number>;
  nodeStatusReportFrequency?: Field<string>;
  nodeStatusUpdateFrequency?: Field<string>;
  oomScoreAdj?: Field<number>;
  podCIDR?: Field<string>;
  podLogsDir?: Field<string>;
  podPidsLimit?: Field<number>;
  podsPerCore?: Field<number>;
  port?: Field<number>;
  preloadedImagesVerificationAllowlist?: Field<Input<string>[]>;
  protectKernelDefaults?: Field<boolean>;
  providerID?: Field<string>;
  qosReserved?: Field<Record<string, Field<string>>>;
  readOnlyPort?: Field<number>;
  registerNode?: Field<boolean>;
  registerWithTaints?: Field<Input<Taint>[]>;
  registryBurst?: Field<number>;
  registryPullQPS?: Field<number>;
  reservedMemory?: Field<Input<MemoryReservation>[]>;
  reservedSystemCPUs?: Field<string>;
  resolvConf?: Field<string>;
  rotateCertificates?: Field<boolean>;
  runOnce?: Field<boolean>;
  runtimeRequestTimeout?: Field<string>;
  seccompDefault?: Field<boolean>;
  serializeImagePulls?: Field<boolean>;
  serverTLSBootstrap?: Field<boolean>;
  showHiddenMetricsForVersion?: Field<string>;
  shutdownGracePeriod?: Field<string>;
  shutdownGracePeriodByPodPriority?: Field<Input<ShutdownGracePeriodByPodPriority>[]>;
  shutdownGracePeriodCriticalPods?: Field<string>;
  singleProcessOOMKill?: Field<boolean>;
  staticPodPath?: Field<string>;
  staticPodURL?: Field<string>;
  staticPodURLHeader?: Field<Record<string, Field<Input<string>[]>>>;
  streamingConnectionIdleTimeout?: Field<string>;
  syncFrequency?: Field<string>;
  systemCgroups?: Field<string>;
  systemReserved?: Field<Record<string, Field<string>>>;
  systemReservedCgroup?: Field<string>;
  tlsCertFile?: Field<string>;
  tlsCipherSuites?: Field<Input<string>[]>;
  /** Only in 1.36, 1.37. */
  tlsCurvePreferences?: Field<Input<number>[]>;
  tlsMinVersion?: Field<string>;
  tlsPrivateKeyFile?: Field<string>;
  topologyManagerPolicy?: Field<string>;
  topologyManagerPolicyOptions?: Field<Record<string, Field<string>>>;
  topologyManagerScope?: Field<string>;
  tracing?: Field<TracingConfiguration>;
  userNamespaces?: Field<UserNamespaces>;
  volumePluginDir?: Field<string>;
  volumeStatsAggPeriod?: Field<string>;
}

export interface KubeletWebhookAuthentication {
  cacheTTL?: Field<string>;
  enabled?: Field<boolean>;
}

export interface KubeletWebhookAuthorization {
  cacheAuthorizedTTL?: Field<string>;
  cacheUnauthorizedTTL?: Field<string>;
}

export interface KubeletX509Authentication {
  clientCAFile?: Field<string>;
}

export interface LabelSelector {
  matchExpressions?: Field<Input<LabelSelectorRequirement>[]>;
  matchLabels?: Field<Record<string, Field<string>>>;
}

export interface LabelSelectorRequirement {
  key?: Field<string>;
  operator?: Field<string>;
  values?: Field<Input<string>[]>;
}

export interface LeaderElectionConfiguration {
  leaderElect?: Field<boolean>;
  leaseDuration?: Field<string>;
  renewDeadline?: Field<string>;
  resourceLock?: Field<string>;
  resourceName?: Field<string>;
  resourceNamespace?: Field<string>;
  retryPeriod?: Field<string>;
}

export interface Limit {
  burst?: Field<number>;
  cacheSize?: Field<number>;
  qps?: Field<number>;
  type?: Field<string>;
}

export interface LimitedResource {
  apiGroup?: Field<string>;
  matchContains?: Field<Input<string>[]>;
  matchScopes?: Field<Input<ScopedResourceSelectorRequirement>[]>;
  resource?: Field<string>;
}

export interface LoggingConfiguration {
  flushFrequency?: Field<string | number>;
  format?: Field<string>;
  options?: Field<FormatOptions>;
  verbosity?: Field<number>;
  vmodule?: Field<Input<VModuleItem>[]>;
}

export interface ManagedFieldsEntry {
  apiVersion?: Field<string>;
  fieldsType?: Field<string>;
  fieldsV1?: Field<unknown>;
  manager?: Field<string>;
  operation?: Field<string>;
  subresource?: Field<string>;
  time?: Field<string>;
}

export interface MemoryReservation {
  limits?: Field<Record<string, Field<string | number>>>;
  numaNode?: Field<number>;
}

export interface MemorySwapConfiguration {
  swapBehavior?: Field<string>;
}

export interface NodeAffinity {
  preferredDuringSchedulingIgnoredDuringExecution?: Field<Input<PreferredSchedulingTerm>[]>;
  requiredDuringSchedulingIgnoredDuringExecution?: Field<NodeSelector>;
}

export interface NodeAffinityArgs {
  addedAffinity?: Field<NodeAffinity>;
  apiVersion?: Field<string>;
  kind?: Field<string>;
}

export interface NodeResourcesBalancedAllocationArgs {
  apiVersion?: Field<string>;
  kind?: Field<string>;
  resources?: Field<Input<ResourceSpec>[]>;
}

export interface NodeResourcesFitArgs {
  apiVersion?: Field<string>;
  ignoredResourceGroups?: Field<Input<string>[]>;
  ignoredResources?: Field<Input<string>[]>;
  kind?: Field<string>;
  scoringStrategy?: Field<ScoringStrategy>;
}

export interface NodeSelector {
  nodeSelectorTerms?: Field<Input<NodeSelectorTerm>[]>;
}

export interface NodeSelectorRequirement {
  key?: Field<string>;
  operator?: Field<string>;
  values?: Field<Input<string>[]>;
}

export interface NodeSelectorTerm {
  matchExpressions?: Field<Input<NodeSelectorRequirement>[]>;
  matchFields?: Field<Input<NodeSelectorRequirement>[]>;
}

export interface ObjectMeta {
  annotations?: Field<Record<string, Field<string>>>;
  creationTimestamp?: Field<string>;
  deletionGracePeriodSeconds?: Field<number>;
  deletionTimestamp?: Field<string>;
  finalizers?: Field<Input<string>[]>;
  generateName?: Field<string>;
  generation?: Field<number>;
  labels?: Field<Record<string, Field<string>>>;
  managedFields?: Field<Input<ManagedFieldsEntry>[]>;
  name?: Field<string>;
  namespace?: Field<string>;
  ownerReferences?: Field<Input<OwnerReference>[]>;
  resourceVersion?: Field<string>;
  selfLink?: Field<string>;
  uid?: Field<string>;
}

export interface OwnerReference {
  apiVersion?: Field<string>;
  blockOwnerDeletion?: Field<boolean>;
  controller?: Field<boolean>;
  kind?: Field<string>;
  name?: Field<string>;
  uid?: Field<string>;
}

export interface Plugin {
  name?: Field<string>;
  weight?: Field<number>;
}

export interface PluginConfig {
  args?: Field<unknown>;
  name?: Field<string>;
}

export interface PluginSet {
  disabled?: Field<Input<Plugin>[]>;
  enabled?: Field<Input<Plugin>[]>;
}

export interface Plugins {
  bind?: Field<PluginSet>;
  filter?: Field<PluginSet>;
  multiPoint?: Field<PluginSet>;
  permit?: Field<PluginSet>;
  /** Only in 1.36, 1.37. */
  placementGenerate?: Field<PluginSet>;
  /** Only in 1.36, 1.37. */
  placementScore?: Field<PluginSet>;
  /** Only in 1.37. */
  podGroupPostFilter?: Field<PluginSet>;
  postBind?: Field<PluginSet>;
  postFilter?: Field<PluginSet>;
  preBind?: Field<PluginSet>;
  preEnqueue?: Field<PluginSet>;
  preFilter?: Field<PluginSet>;
  preScore?: Field<PluginSet>;
  queueSort?: Field<PluginSet>;
  reserve?: Field<PluginSet>;
  score?: Field<PluginSet>;
}

export interface PodSecurityConfiguration {
  apiVersion?: Field<string>;
  defaults?: Field<PodSecurityDefaults>;
  exemptions?: Field<PodSecurityExemptions>;
  kind?: Field<string>;
}

export interface PodSecurityDefaults {
  audit?: Field<string>;
  "audit-version"?: Field<string>;
  enforce?: Field<string>;
  "enforce-version"?: Field<string>;
  warn?: Field<string>;
  "warn-version"?: Field<string>;
}

export interface PodSecurityExemptions {
  namespaces?: Field<Input<string>[]>;
  runtimeClasses?: Field<Input<string>[]>;
  usernames?: Field<Input<string>[]>;
}

export interface PodTolerationRestrictionConfiguration {
  apiVersion?: Field<string>;
  default?: Field<Input<Toleration>[]>;
  kind?: Field<string>;
  whitelist?: Field<Input<Toleration>[]>;
}

export interface PodTopologySpreadArgs {
  apiVersion?: Field<string>;
  defaultConstraints?: Field<Input<TopologySpreadConstraint>[]>;
  defaultingType?: Field<string>;
  kind?: Field<string>;
}

export interface PolicyRule {
  level?: Field<string>;
  namespaces?: Field<Input<string>[]>;
  nonResourceURLs?: Field<Input<string>[]>;
  omitManagedFields?: Field<boolean>;
  omitStages?: Field<Input<string>[]>;
  resources?: Field<Input<GroupResources>[]>;
  userGroups?: Field<Input<string>[]>;
  users?: Field<Input<string>[]>;
  verbs?: Field<Input<string>[]>;
}

export interface PreferredSchedulingTerm {
  preference?: Field<NodeSelectorTerm>;
  weight?: Field<number>;
}

export interface PrefixedClaimOrExpression {
  claim?: Field<string>;
  expression?: Field<string>;
  prefix?: Field<string>;
}

export interface RequestedToCapacityRatioParam {
  shape?: Field<Input<UtilizationShapePoint>[]>;
}

export interface ResourceQuotaConfiguration {
  apiVersion?: Field<string>;
  kind?: Field<string>;
  limitedResources?: Field<Input<LimitedResource>[]>;
}

export interface ResourceSpec {
  name?: Field<string>;
  weight?: Field<number>;
}

export interface ScopedResourceSelectorRequirement {
  operator?: Field<string>;
  scopeName?: Field<string>;
  values?: Field<Input<string>[]>;
}

export interface ScoringStrategy {
  requestedToCapacityRatio?: Field<RequestedToCapacityRatioParam>;
  resources?: Field<Input<ResourceSpec>[]>;
  type?: Field<string>;
}

export interface ShutdownGracePeriodByPodPriority {
  priority?: Field<number>;
  shutdownGracePeriodSeconds?: Field<number>;
}

export interface Taint {
  effect?: Field<string>;
  key?: Field<string>;
  timeAdded?: Field<string>;
  value?: Field<string>;
}

export interface TextOptions {
  infoBufferSize?: Field<string | number>;
  splitStream?: Field<boolean>;
}

export interface Toleration {
  effect?: Field<string>;
  key?: Field<string>;
  operator?: Field<string>;
  tolerationSeconds?: Field<number>;
  value?: Field<string>;
}

export interface TopologySpreadConstraint {
  labelSelector?: Field<LabelSelector>;
  matchLabelKeys?: Field<Input<string>[]>;
  maxSkew?: Field<number>;
  minDomains?: Field<number>;
  nodeAffinityPolicy?: Field<string>;
  nodeTaintsPolicy?: Field<string>;
  topologyKey?: Field<string>;
  whenUnsatisfiable?: Field<string>;
}

export interface TracingConfiguration {
  endpoint?: Field<string>;
  samplingRatePerMillion?: Field<number>;
}

export interface UserNamespaces {
  idsPerPod?: Field<number>;
}

export interface UserValidationRule {
  expression?: Field<string>;
  message?: Field<string>;
}

export interface UtilizationShapePoint {
  score?: Field<number>;
  utilization?: Field<number>;
}

export interface VModuleItem {
  filePattern?: Field<string>;
  verbosity?: Field<number>;
}

export interface VolumeBindingArgs {
  apiVersion?: Field<string>;
  bindTimeoutSeconds?: Field<number>;
  kind?: Field<string>;
  shape?: Field<Input<UtilizationShapePoint>[]>;
}

export interface WebhookAdmissionConfiguration {
  apiVersion?: Field<string>;
  kind?: Field<string>;
  kubeConfigFile?: Field<string>;
  /** Only in 1.36, 1.37. */
  staticManifestsDir?: Field<string>;
}

export interface WebhookConfiguration {
  authorizedTTL?: Field<string>;
  /** Only in 1.34, 1.35, 1.36, 1.37. */
  cacheAuthorizedRequests?: Field<boolean>;
  /** Only in 1.34, 1.35, 1.36, 1.37. */
  cacheUnauthorizedRequests?: Field<boolean>;
  connectionInfo?: Field<WebhookConnectionInfo>;
  failurePolicy?: Field<string>;
  matchConditionSubjectAccessReviewVersion?: Field<string>;
  matchConditions?: Field<Input<WebhookMatchCondition>[]>;
  subjectAccessReviewVersion?: Field<string>;
  timeout?: Field<string>;
  unauthorizedTTL?: Field<string>;
}

export interface WebhookConnectionInfo {
  kubeConfigFile?: Field<string>;
  type?: Field<string>;
}

export interface WebhookMatchCondition {
  expression?: Field<string>;
}

export interface imagePolicyWebhookConfig {
  allowTTL?: Field<number>;
  defaultAllow?: Field<boolean>;
  denyTTL?: Field<number>;
  kubeConfigFile?: Field<string>;
  retryBackoff?: Field<number>;
}
