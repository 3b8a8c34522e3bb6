# Each claim gets a folder on the node of its first pod. That has no copy elsewhere, and no limit to its size.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: local-path
  annotations: { storageclass.kubernetes.io/is-default-class: "true" }
provisioner: rancher.io/local-path
volumeBindingMode: WaitForFirstConsumer
# A claim that is deleted leaves its folder.
reclaimPolicy: Retain
---
apiVersion: v1
kind: Namespace
metadata:
  name: local-path
  # The pod that makes a folder mounts a path of its host.
  labels: { pod-security.kubernetes.io/enforce: privileged, pod-security.kubernetes.io/warn: privileged }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: provisioner, namespace: local-path }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: local-path }
rules:
  - { apiGroups: [""], resources: [persistentvolumes], verbs: [get, list, watch, create, update, patch, delete] }
  - { apiGroups: [""], resources: [nodes, persistentvolumeclaims], verbs: [get, list, watch] }
  - { apiGroups: [""], resources: [events], verbs: [create, patch] }
  - { apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get, list, watch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: local-path }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: local-path }
subjects: [{ kind: ServiceAccount, name: provisioner, namespace: local-path }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: provisioner, namespace: local-path }
rules:
  - { apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, delete] }
  - { apiGroups: [""], resources: [configmaps, pods/log], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: provisioner, namespace: local-path }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: provisioner }
subjects: [{ kind: ServiceAccount, name: provisioner, namespace: local-path }]
---
apiVersion: v1
kind: ConfigMap
metadata: { name: local-path-config, namespace: local-path }
data:
  config.json: |
    { "nodePathMap": [{ "node": "DEFAULT_PATH_FOR_NON_LISTED_NODES", "paths": ["/var/lib/local-path"] }] }
  setup: mkdir -p -m 777 "$VOL_DIR"
  teardown: rm -rf "$VOL_DIR"
  helperPod.yaml: |
    apiVersion: v1
    kind: Pod
    metadata: { name: helper }
    spec:
      containers: [{ name: helper, image: "docker.io/library/busybox:1.37" }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: provisioner, namespace: local-path }
spec:
  selector: { matchLabels: { app: local-path } }
  template:
    metadata: { labels: { app: local-path } }
    spec:
      serviceAccountName: provisioner
      containers:
        - name: provisioner
          image: docker.io/rancher/local-path-provisioner:v0.0.37
          command: [local-path-provisioner, start, --namespace=local-path, --service-account-name=provisioner]
          securityContext: { runAsUser: 65534, allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
