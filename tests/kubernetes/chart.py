"""The Helm chart, installed on the control plane. No kubelet runs its pods, so the tests run their commands."""
import base64
import json
import os
import subprocess

from api import object_path
from manifests import PROJECT, manifest
from processes import DEADLINE, free_port, spawn

CHART = PROJECT / "deploy/helm/troupe"
POD_IP = "127.0.0.2"


class HelmFailed(Exception):
    pass


def helm(plane, *arguments, values=None):
    """What Helm prints. It knows no cluster but this one, and none of the user's settings."""
    home = {f"HELM_{kind}_HOME": str(plane.folder / "helm") for kind in ("CACHE", "CONFIG", "DATA")}
    given = [] if values is None else ["--values", "-"]
    process = spawn(["helm", *arguments, *given], home | {"KUBECONFIG": str(plane.kubeconfig)},
                    stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    output, errors = process.communicate(json.dumps(values), DEADLINE)
    if process.returncode != 0:
        raise HelmFailed(output + errors)
    return output


class Release:
    name = namespace = "troupe"

    def __init__(self, plane, values=None, **admission):
        """The values are the defaults but for those given, and for the webhook's address, as no Service works here."""
        self.plane = plane
        self.webhook_port = free_port()
        self._values = {**(values or {}), "admission": admission | {"url": f"https://127.0.0.1:{self.webhook_port}"}}
        self.upgrade()

    def upgrade(self, **values):
        helm(self.plane, "upgrade", "--install", self.name, CHART, "--namespace", self.namespace, "--create-namespace",
             values=self._values | values)

    def get(self, kind, name):
        return self.plane.api.get(manifest(kind, name, {"namespace": self.namespace}))


class Account:
    """A Deployment's ServiceAccount, and the command that its pods run."""

    def __init__(self, release, deployment):
        self.template = release.get("Deployment", deployment)["spec"]["template"]
        [self.container] = self.template["spec"]["containers"]
        self.name, self.namespace = self.template["spec"]["serviceAccountName"], release.namespace
        path = object_path(release.get("ServiceAccount", self.name), "token")
        grant = release.plane.api.request("POST", path, {"spec": {"expirationSeconds": 86400}})
        self.kubeconfig = release.plane.write_kubeconfig(self.name, grant["status"]["token"])

        [volume], [self._mount] = self.template["spec"]["volumes"], self.container["volumeMounts"]
        self.files = release.plane.folder / self.name
        self.files.mkdir(exist_ok=True)
        for name, content in release.get("Secret", volume["secret"]["secretName"])["data"].items():
            (self.files / name).write_bytes(base64.b64decode(content))

    def command(self, *flags, without=(), ports=None):
        """The container's command, with these flags in place of those of the same names.

        It listens on loopback: POD_IP stands for the pod's addresses, and `ports` or free ones for its named ports.
        """
        dropped = {*without, *(str(flag).partition("=")[0] for flag in flags)}
        subcommand, *arguments = self.container["args"]
        kept = [argument for argument in arguments if argument.partition("=")[0] not in dropped]
        changes = {f":{port['containerPort']}": f":{(ports or {}).get(port['name']) or free_port()}"
                   for port in self.container["ports"]}
        changes |= {f"$({variable['name']})": POD_IP for variable in self.container.get("env", [])
                    if variable["valueFrom"] == {"fieldRef": {"apiVersion": "v1", "fieldPath": "status.podIP"}}}
        changes |= {"=:": f"={POD_IP}:", self._mount["mountPath"]: str(self.files)}
        for old, new in changes.items():
            kept = [argument.replace(old, new) for argument in kept]
        return [os.environ["TROUPE"], subcommand, "--kubeconfig", self.kubeconfig, *kept, *flags]
