# A shadow beside a YuniKorn in the namespace `yunikorn`. Its account can only read.
# Read its report through `kubectl port-forward -n yunikorn deployment/troupe-shadow 9080`.
apiVersion: v1
kind: ServiceAccount
metadata: {name: troupe-shadow, namespace: yunikorn}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: troupe-shadow}
rules:
  - apiGroups: [""]
    resources: [pods, nodes, namespaces, events, persistentvolumes, persistentvolumeclaims]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceslices, resourceclaims, devicetaintrules]
    verbs: [list, watch]
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses, podgroups, workloads], verbs: [list, watch]}
  - {apiGroups: [scheduling.x-k8s.io, scheduling.volcano.sh], resources: [podgroups], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: troupe-shadow}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: troupe-shadow}
subjects: [{kind: ServiceAccount, name: troupe-shadow, namespace: yunikorn}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: troupe-shadow, namespace: yunikorn}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: troupe-shadow, namespace: yunikorn}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: troupe-shadow}
subjects: [{kind: ServiceAccount, name: troupe-shadow, namespace: yunikorn}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: troupe-shadow, namespace: yunikorn}
spec:
  selector: {matchLabels: {app: troupe-shadow}}
  template:
    metadata: {labels: {app: troupe-shadow}}
    spec:
      serviceAccountName: troupe-shadow
      containers:
        - name: shadow
          image: troupe:0.1.0  # the one that you have built
          args: [kube, --shadow, --namespace=yunikorn, "--shadow-of=http://yunikorn-service:9080"]
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, runAsNonRoot: true}
