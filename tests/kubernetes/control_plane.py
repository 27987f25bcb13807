#!/usr/bin/python3
"""Runs a command with KUBECONFIG set to a throw-away Kubernetes control plane on loopback."""
import argparse
import json
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from api import Api, Refused, Unreachable
from kubelet import Kubelet
from processes import Daemon, free_port, spawn


class ControlPlane:
    """A context manager for etcd and kube-apiserver, from PATH. `api` and `kubeconfig` are an administrator's."""

    def __init__(self, *server_flags):
        self._server_flags = server_flags

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="troupe-control-plane-"))
        self._daemons = []
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for daemon in reversed(self._daemons):
            daemon.kill()
        shutil.rmtree(self.folder)

    def write_kubeconfig(self, name, token):
        path = self.folder / f"{name}.kubeconfig"
        cluster = {"server": f"https://127.0.0.1:{self._port}", "certificate-authority": str(self._certificate)}
        path.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": name}}]}))
        return path

    def start_controllers(self, names="job,garbagecollector", *flags):
        return self._component("kube-controller-manager", f"--controllers={names}", *flags)

    def start_kube_scheduler(self, *flags):
        return self._component("kube-scheduler", *flags)

    def start_api_server(self):
        key = self.folder / "accounts.key"
        self.api_server = self._daemon(
            "kube-apiserver", f"--etcd-servers={self._etcd}", "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1", f"--secure-port={self._port}", "--endpoint-reconciler-type=none",
            f"--cert-dir={self.folder}", f"--token-auth-file={self.folder / 'tokens.csv'}", "--authorization-mode=RBAC",
            f"--service-account-issuer=https://127.0.0.1:{self._port}", f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}", "--service-cluster-ip-range=10.0.0.0/24",
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement", *self._server_flags)
        self.api_server.until(self._is_ready, "the API server to be ready")

    def _start(self):
        self._etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self._daemon("etcd", f"--data-dir={self.folder / 'etcd'}", f"--listen-client-urls={self._etcd}",
                     f"--advertise-client-urls={self._etcd}", f"--listen-peer-urls={peer}",
                     f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}", "--unsafe-no-fsync")
        subprocess.run(["openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out",
                        self.folder / "accounts.key"], check=True)
        token = secrets.token_hex()
        (self.folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        self._port = free_port()
        self._certificate = self.folder / "apiserver.crt"
        self.kubeconfig = self.write_kubeconfig("admin", token)
        self.api = Api(self._port, self._certificate, token)
        self.start_api_server()

    def _is_ready(self):
        try:
            return self.api.request("GET", "/readyz") and self.api.request("GET", "/api/v1/namespaces/default")
        except (Refused, Unreachable):
            return False

    def _component(self, program, *flags):
        return self._daemon(program, f"--kubeconfig={self.kubeconfig}", "--bind-address=127.0.0.1", "--secure-port=0",
                            "--leader-elect=false", "--kube-api-qps=1000", "--kube-api-burst=1000", *flags)

    def _daemon(self, program, *flags):
        if not shutil.which(program):
            raise FileNotFoundError(f"{program} is not on PATH; docs/contributing/testing.md says where to get it")
        self._daemons.append(Daemon([program, *flags], self.folder / f"{program}.log"))
        return self._daemons[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--controllers", action="store_true", help="also run the Job controller and garbage collector")
    parser.add_argument("--kubelet", action="store_true", help="also run the stand-in kubelet")
    parser.add_argument("command", nargs="+", help="the command and its arguments, after --")
    options = parser.parse_args()
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        with ControlPlane() as plane:
            if options.controllers:
                plane.start_controllers()
            if options.kubelet:
                Kubelet(plane.api)
            environment = {"KUBECONFIG": str(plane.kubeconfig), "KUBECACHEDIR": str(plane.folder / "cache")}
            status = spawn(options.command, environment).wait()
            return status if status >= 0 else 128 - status
    except (AssertionError, FileNotFoundError) as error:
        return str(error)


if __name__ == "__main__":
    sys.exit(main())
