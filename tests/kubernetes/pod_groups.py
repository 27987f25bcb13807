"""The PodGroup CRDs of scheduler-plugins and of Volcano, with any fields allowed."""
from manifests import manifest, pod
from processes import until

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


class PodGroups:
    def __init__(self, cluster, group, version, subresources):
        self._cluster = cluster
        self._group, self._version, self._subresources = group, version, subresources
        self._path = f"/apis/{group}/{version}/namespaces/{cluster.namespace}/podgroups"

    def install(self):
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        self._cluster.api.request("POST", CRDS, {
            "metadata": {"name": f"podgroups.{self._group}"},
            "spec": {"group": self._group, "scope": "Namespaced", "names": {"plural": "podgroups", "kind": "PodGroup"},
                     "versions": [{"name": self._version, "served": True, "storage": True, "schema": schema,
                                   "subresources": self._subresources}]}})
        until(self._is_served, "the CRD to be served")

    def uninstall(self):
        path = f"{CRDS}/podgroups.{self._group}"
        self._cluster.api.request("DELETE", path, tolerate=[404])
        until(lambda: not self._cluster.api.request("GET", path, tolerate=[404]) and not self._is_served(),
              "the CRD to go")

    def create(self, name, **spec):
        group = {"apiVersion": f"{self._group}/{self._version}"} | manifest("PodGroup", name, spec=spec)
        return self._cluster.api.request("POST", self._path, group)

    def change(self, name, **spec):
        self._cluster.api.request("PATCH", f"{self._path}/{name}", {"spec": spec}, "application/merge-patch+json")

    def status(self, name):
        return self._cluster.api.request("GET", f"{self._path}/{name}").get("status", {})

    def wait_status(self, name, **fields):
        until(lambda: fields.items() <= self.status(name).items(), f"the PodGroup {name} to have {fields}")

    def _is_served(self):
        return self._cluster.api.request("GET", self._path, tolerate=[404])


def plugins_member(name, group, **fields):
    return pod(name, labels={"scheduling.x-k8s.io/pod-group": group}, **fields)


def volcano_member(name, group, **fields):
    return pod(name, annotations={"scheduling.k8s.io/group-name": group}, **fields)
