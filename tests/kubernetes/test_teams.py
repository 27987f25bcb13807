"""The commands with nothing but a kubeconfig, through the API server and a standby, for two tenants and an operator."""
import json
import os
import subprocess
import sys

import pytest
import urllib3

from api import object_path
from chart import POD_IP, Account, Release
from cluster import Cluster
from control_plane import ControlPlane
from kubelet import Kubelet
from manifests import example, manifest, node, pod
from processes import DEADLINE, until
from scheduler import Troupe

APPLICATIONS = "/troupe/v1/partition/default/applications"


def certify(folder, name, subject, authority=None):
    """Leaves NAME.crt and NAME.key in the folder."""
    signer = ["-CA", f"{authority}.crt", "-CAkey", f"{authority}.key"] if authority else []
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", subject, "-keyout", f"{name}.key", "-out", f"{name}.crt", *signer],
                   cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    for arguments in (("users", "/CN=users"), ("proxies", "/CN=proxies"), ("proxy", "/CN=proxy", "proxies"),
                      ("other-proxy", "/CN=other", "proxies"), ("ann", "/CN=ann/O=team", "users"),
                      ("user-named-proxy", "/CN=proxy", "users")):
        certify(folder, *arguments)
    return folder


@pytest.fixture(scope="module")
def plane(keys):
    with ControlPlane(f"--client-ca-file={keys}/users.crt", f"--requestheader-client-ca-file={keys}/proxies.crt",
                      "--requestheader-allowed-names=proxy", "--requestheader-username-headers=X-Remote-User",
                      "--requestheader-group-headers=X-Remote-Group",
                      "--requestheader-extra-headers-prefix=X-Remote-Extra-",
                      f"--proxy-client-cert-file={keys}/proxy.crt",
                      f"--proxy-client-key-file={keys}/proxy.key") as running:
        yield running


@pytest.fixture(scope="module")
def standby(plane, tmp_path_factory):
    """The second of the chart's two replicas, which is the one that its Service leads to."""
    release = Release(plane, guardIdentity=False)
    account, folder = Account(release, "troupe"), tmp_path_factory.mktemp("replicas")
    plane.api.create(example("queues.yaml")[0])
    leader, second = (Troupe(account, folder / f"{name}.log", without=()) for name in ("leader", "standby"))
    try:
        for replica in (leader, second):
            replica.start()
        plane.api.patch(manifest("APIService", "v1.troupe.troupe.scheduler.troupe"),
                        {"spec": {"service": {"port": second.ports["https"]}}})
        plane.api.delete(release.get("Service", "troupe"))
        plane.api.create(manifest("Service", "troupe", {"namespace": "troupe"},
                                  spec={"type": "ExternalName", "externalName": POD_IP}))
        until(lambda: command(plane.kubeconfig, "queues", "--scheduler-namespace", "troupe").returncode == 0,
              "the API to be available")
        yield second
    finally:
        print(leader.log(), second.log())
        second.stop()
        leader.stop()


@pytest.fixture(scope="module")
def tenants(plane, standby):
    """The namespaces of `alpha-job`, whose pods the group `team` and the account `member` may list, and `omega-job`."""
    kubelet = Kubelet(plane.api)
    alpha, omega = Cluster(plane.api, kubelet), Cluster(plane.api, kubelet)
    alpha.create(node("n1"))
    alpha.create(manifest("Role", "viewer", rules=[{"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]}]))
    alpha.create(manifest("RoleBinding", "viewer", roleRef={"kind": "Role", "name": "viewer"}, subjects=[
        {"kind": "Group", "name": "team"}, {"kind": "ServiceAccount", "name": "member"}]))
    for cluster, name in ((alpha, "alpha"), (omega, "omega")):
        cluster.run(pod("worker", app=f"{name}-job"))
    yield alpha, omega
    kubelet.stop()


def command(kubeconfig, *words):
    return subprocess.run([os.environ["TROUPE"], *words, "--kubeconfig", kubeconfig], capture_output=True, text=True,
                          timeout=DEADLINE)


def token_of(cluster, name):
    account = manifest("ServiceAccount", name, {"namespace": cluster.namespace})
    account = cluster.api.get(account) or cluster.create(account)
    return cluster.api.request("POST", object_path(account, "token"), {"spec": {}})["status"]["token"]


def kubeconfig_for(plane, folder, user, namespace):
    """Its context `mine` is the user's, and not the current one."""
    config = json.loads(plane.kubeconfig.read_text())
    config["users"].append({"name": "me", "user": user})
    config["contexts"].append({"name": "mine", "context": {"cluster": "test", "user": "me", "namespace": namespace}})
    (folder / "config").write_text(json.dumps(config))
    return folder / "config"


def ask(standby, path, headers, certificate=None):
    pool = urllib3.HTTPSConnectionPool(
        POD_IP, standby.ports["https"], ca_certs=str(standby.account.files / "ca.crt"),
        server_hostname="troupe.troupe.svc", retries=False, timeout=DEADLINE,
        **({"cert_file": f"{certificate}.crt", "key_file": f"{certificate}.key"} if certificate else {}))
    return pool.request("GET", path, headers=headers, preload_content=False)


def test_an_operator_sees_every_tenant(plane, tenants):
    assert {"alpha-job", "omega-job"} <= set(command(plane.kubeconfig, "apps").stdout.split())
    assert "omega-job" in command(plane.kubeconfig, "why", "pod/worker", "-n", tenants[1].namespace).stdout
    assert len(command(plane.kubeconfig, "apps", "-n", "1").stdout.splitlines()) == 2
    path = "/apis/troupe.troupe.scheduler.troupe/v1/trouperoutes/rest?target=/ws/v1/validate-conf"
    assert json.loads(plane.api.request("POST", path, "#" * 5_000_000 + "\nnonsense: 1"))["allowed"] is False


@pytest.mark.parametrize("login", ["token", "certificate", "plugin"])
def test_a_team_member_sees_only_their_own(plane, tenants, keys, tmp_path, login):
    alpha, omega = tenants
    token, version = token_of(alpha, "member"), "client.authentication.k8s.io/v1"
    credential = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": {"token": token}})
    user = {"token": {"token": token},
            "certificate": {"client-certificate": f"{keys}/ann.crt", "client-key": f"{keys}/ann.key"},
            "plugin": {"exec": {"apiVersion": version, "command": sys.executable,
                                "args": ["-c", f"print({credential!r})"]}}}
    config = kubeconfig_for(plane, tmp_path, user[login], alpha.namespace)
    for words in (["apps"], ["runs"], ["events"], ["why", "pod/worker"]):
        done = command(config, *words, "--context", "mine")
        assert "alpha-job" in done.stdout and "omega" not in done.stdout, done
        assert f"{omega.namespace}/" not in done.stdout
    assert "root" in command(config, "queues", "--context", "mine").stdout
    assert "has no pod" in command(config, "why", "pod/worker", "-n", omega.namespace, "--context", "mine").stderr


def test_a_pod_that_the_scheduler_lacks_is_explained_from_its_status(plane, tenants):
    omega = tenants[1]
    omega.create(pod("gated", schedulerName="other", schedulingGates=[{"name": "wait"}]))
    told = command(plane.kubeconfig, "why", "pod/gated", "-n", omega.namespace).stderr
    assert "names the scheduler other" in told and "scheduling gates" in told


def test_a_user_without_rights_reads_nothing(plane, tenants, tmp_path):
    config = kubeconfig_for(plane, tmp_path, {"token": token_of(tenants[1], "stranger")}, "default")
    done = command(config, "queues", "--context", "mine")
    assert (done.returncode, done.stdout) == (1, "") and "nor list pods in any namespace" in done.stderr


def test_a_token_gets_the_same_view_and_stream_from_the_standby(standby, tenants):
    login = {"Authorization": f"Bearer {token_of(tenants[0], 'member')}"}
    assert [each["applicationID"] for each in json.load(ask(standby, APPLICATIONS, login))["items"]] == ["alpha-job"]
    assert ask(standby, "/ws/v1/config", login).status == 403
    stream = ask(standby, "/ws/v1/events/stream?count=1000", login)
    assert any(b"alpha-job" in chunk for chunk in stream.read_chunked())
    stream.close()


def test_only_the_api_server_may_name_the_user(standby, keys):
    admin = {"X-Remote-User": "admin", "X-Remote-Group": "system:masters"}
    assert ask(standby, APPLICATIONS, admin, keys / "proxy").status == 200
    for certificate in (None, keys / "other-proxy", keys / "user-named-proxy"):
        for headers in (admin, {"X-Troupe-Forwarded": "127.0.0.1 operator"}):
            assert ask(standby, APPLICATIONS, headers, certificate).status == 401
