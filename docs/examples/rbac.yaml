# An account with what `troupe kube --namespace troupe` needs, and no more: the same as the Helm chart's.
apiVersion: v1
kind: Namespace
metadata: {name: troupe}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: troupe, namespace: troupe}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: troupe}
rules:
  - {apiGroups: [""], resources: [nodes, namespaces], verbs: [list, watch]}
  - {apiGroups: [""], resources: [persistentvolumes, persistentvolumeclaims], verbs: [list, watch, patch]}
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
    verbs: [list, watch]
  - {apiGroups: [resource.k8s.io], resources: [deviceclasses, resourceslices, devicetaintrules], verbs: [list, watch]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims], verbs: [get, list, watch, create, update, patch, delete]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims/status], verbs: [update, patch]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims/binding], verbs: [update, patch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses, podgroups, workloads], verbs: [list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [podgroups/status], verbs: [patch]}
  - {apiGroups: [scheduling.x-k8s.io], resources: [podgroups], verbs: [list, watch]}
  - {apiGroups: [scheduling.volcano.sh], resources: [podgroups], verbs: [list, watch, patch]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, delete]}
  - {apiGroups: [""], resources: [pods/binding], verbs: [create]}
  - {apiGroups: [""], resources: [pods/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods/finalizers], verbs: [update]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [extension-apiserver-authentication], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: troupe}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: troupe}
subjects: [{kind: ServiceAccount, name: troupe, namespace: troupe}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: troupe, namespace: troupe}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch, create]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [troupe-last-good], verbs: [get, update, patch]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [troupe-past-use], verbs: [get, update]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [troupe-acts], verbs: [patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [troupe]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: troupe, namespace: troupe}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: troupe}
subjects: [{kind: ServiceAccount, name: troupe, namespace: troupe}]
---
# Bind these two roles to those who may hold, release, promote and cancel any application.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: troupe-operator, namespace: troupe}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [troupe-acts], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: troupe-operator}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list, delete]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, delete]}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [get, delete]}
---
# Bind this role to those who may read the API of `--api`.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: troupe-reader}
rules:
  - {nonResourceURLs: [/ws/v1/*, /troupe/v1/*], verbs: [get]}
  - {nonResourceURLs: [/ws/v1/validate-conf, /troupe/v1/what-if], verbs: [post]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [troupe-api-authority], verbs: [get]}
---
# With an APIService, this lets each user's requests through to Troupe, which decides what they may see.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: troupe-caller}
rules:
  - {apiGroups: [troupe.troupe.scheduler.troupe], resources: [trouperoutes], verbs: [get, create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: troupe-caller}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: troupe-caller}
subjects: [{kind: Group, name: "system:authenticated"}]
