"""A small client of the Kubernetes API, which knows objects as dictionaries."""
import copy
import json
from urllib.parse import urlencode

import urllib3

from processes import DEADLINE

# For each kind in use: its API version, its name in paths, and whether it lives in a namespace.
KINDS = {
    "APIService": ("apiregistration.k8s.io/v1", "apiservices", False),
    "ClusterRole": ("rbac.authorization.k8s.io/v1", "clusterroles", False),
    "ClusterRoleBinding": ("rbac.authorization.k8s.io/v1", "clusterrolebindings", False),
    "ConfigMap": ("v1", "configmaps", True),
    "ControllerRevision": ("apps/v1", "controllerrevisions", True),
    "CronJob": ("batch/v1", "cronjobs", True),
    "CSIDriver": ("storage.k8s.io/v1", "csidrivers", False),
    "CSINode": ("storage.k8s.io/v1", "csinodes", False),
    "CSIStorageCapacity": ("storage.k8s.io/v1", "csistoragecapacities", True),
    "DaemonSet": ("apps/v1", "daemonsets", True),
    "Deployment": ("apps/v1", "deployments", True),
    "DeviceClass": ("resource.k8s.io/v1", "deviceclasses", False),
    "DeviceTaintRule": ("resource.k8s.io/v1alpha3", "devicetaintrules", False),
    "Event": ("events.k8s.io/v1", "events", True),
    "FlowSchema": ("flowcontrol.apiserver.k8s.io/v1", "flowschemas", False),
    "Job": ("batch/v1", "jobs", True),
    "Lease": ("coordination.k8s.io/v1", "leases", True),
    "MutatingWebhookConfiguration": ("admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations", False),
    "Namespace": ("v1", "namespaces", False),
    "Node": ("v1", "nodes", False),
    "PersistentVolume": ("v1", "persistentvolumes", False),
    "PersistentVolumeClaim": ("v1", "persistentvolumeclaims", True),
    "Pod": ("v1", "pods", True),
    "PodDisruptionBudget": ("policy/v1", "poddisruptionbudgets", True),
    "PriorityClass": ("scheduling.k8s.io/v1", "priorityclasses", False),
    "PriorityLevelConfiguration": ("flowcontrol.apiserver.k8s.io/v1", "prioritylevelconfigurations", False),
    "ReplicaSet": ("apps/v1", "replicasets", True),
    "ReplicationController": ("v1", "replicationcontrollers", True),
    "ResourceClaim": ("resource.k8s.io/v1", "resourceclaims", True),
    "ResourceClaimTemplate": ("resource.k8s.io/v1", "resourceclaimtemplates", True),
    "ResourceSlice": ("resource.k8s.io/v1", "resourceslices", False),
    "Role": ("rbac.authorization.k8s.io/v1", "roles", True),
    "RoleBinding": ("rbac.authorization.k8s.io/v1", "rolebindings", True),
    "RuntimeClass": ("node.k8s.io/v1", "runtimeclasses", False),
    "Secret": ("v1", "secrets", True),
    "Service": ("v1", "services", True),
    "ServiceAccount": ("v1", "serviceaccounts", True),
    "StatefulSet": ("apps/v1", "statefulsets", True),
    "StorageClass": ("storage.k8s.io/v1", "storageclasses", False),
    "VolumeAttachment": ("storage.k8s.io/v1", "volumeattachments", False),
    "ValidatingAdmissionPolicy": ("admissionregistration.k8s.io/v1", "validatingadmissionpolicies", False),
    "ValidatingAdmissionPolicyBinding": ("admissionregistration.k8s.io/v1", "validatingadmissionpolicybindings", False),
    "ValidatingWebhookConfiguration": ("admissionregistration.k8s.io/v1", "validatingwebhookconfigurations", False),
}

Unreachable = urllib3.exceptions.HTTPError


class Refused(Exception):
    def __init__(self, method, path, response):
        super().__init__(f"{method} {path}: {response.status} {response.data.decode(errors='replace')}")
        self.status = response.status


def collection_path(kind, namespace=None, **query):
    version, plural, namespaced = KINDS[kind]
    root = "/api/v1" if version == "v1" else f"/apis/{version}"
    scope = f"/namespaces/{namespace}" if namespaced and namespace else ""
    return f"{root}{scope}/{plural}" + (f"?{urlencode(query)}" if query else "")


def object_path(item, subresource=None):
    path = f"{collection_path(item['kind'], item['metadata'].get('namespace'))}/{item['metadata']['name']}"
    return f"{path}/{subresource}" if subresource else path


class Api:
    def __init__(self, port, certificate, token):
        self._pool = urllib3.HTTPSConnectionPool("127.0.0.1", port, ca_certs=str(certificate), maxsize=16,
                                                 retries=False, timeout=DEADLINE)
        self._login = {"Authorization": f"Bearer {token}"}

    def acting_as(self, user, group):
        other = copy.copy(self)
        other._login = self._login | {"Impersonate-User": user, "Impersonate-Group": group}
        return other

    def request(self, method, path, body=None, content_type="application/json", tolerate=()):
        """The decoded answer, or None if its status is one of those to tolerate."""
        text = json.dumps(body, separators=(",", ":")) if isinstance(body, (dict, list)) else body
        response = self._pool.request(method, path, body=text, headers=self._login | {"Content-Type": content_type})
        if response.status in tolerate:
            return None
        if response.status >= 300:
            raise Refused(method, path, response)
        is_json = response.headers.get("Content-Type") == "application/json"
        return json.loads(response.data) if is_json else response.data.decode()

    def create(self, item):
        path = collection_path(item["kind"], item["metadata"].get("namespace"), fieldValidation="Strict")
        return self.request("POST", path, {"apiVersion": KINDS[item["kind"]][0]} | item)

    def objection(self, path, item):
        """Why the server would refuse to create this object of the core group; empty if it would not."""
        try:
            self.request("POST", f"{path}?dryRun=All", {"apiVersion": "v1"} | item)
        except Refused as refusal:
            return str(refusal)
        return ""

    def get(self, item):
        return self.request("GET", object_path(item), tolerate=[404])

    def list(self, kind, namespace=None, **query):
        listing = self.request("GET", collection_path(kind, namespace, **query))
        return [item | {"kind": kind} for item in listing["items"]]

    def patch(self, item, change, subresource=None, tolerate=()):
        return self.request("PATCH", object_path(item, subresource), change, "application/merge-patch+json", tolerate)

    def delete(self, item, **options):
        """Deletes that very object, if it is still there; not a later one of its name."""
        return self.request("DELETE", object_path(item),
                            {"preconditions": {"uid": item["metadata"]["uid"]}} | options, tolerate=[404, 409])

    def watch(self, kind, version):
        """Yields events until the server ends the stream."""
        path = collection_path(kind, watch="true", resourceVersion=version)
        response = self._pool.request("GET", path, headers=self._login, preload_content=False, timeout=None)
        if response.status != 200:
            raise Refused("GET", path, response)
        rest = b""
        for chunk in response.stream():
            *lines, rest = (rest + chunk).split(b"\n")
            yield from map(json.loads, lines)
