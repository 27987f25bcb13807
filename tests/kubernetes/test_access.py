"""Who may read what on the addresses of --http, --probes and --api."""
import json
import os
import socket
import subprocess

import pytest
import urllib3

from api import object_path
from manifests import example, manifest
from processes import DEADLINE, free_port, until
from scheduler import Troupe

PUBLIC = ("/healthz", "/readyz", "/leaderz", "/ws/v1/metrics", "/", "/app.js")
PRIVATE = ("/ws/v1/partitions", "/ws/v1/config", "/ws/v1/scheduler/healthcheck", "/troupe/v1/partition/default/queues",
           "/ws/v1/partition/default/applications/active", "/troupe/v1/events")
READER_RULES = [{"nonResourceURLs": ["/ws/v1/*", "/troupe/v1/*"], "verbs": ["get"]},
                {"nonResourceURLs": ["/ws/v1/validate-conf"], "verbs": ["post"]}]
REVIEWER_RULES = [{"apiGroups": ["authentication.k8s.io", "authorization.k8s.io"], "verbs": ["create"],
                   "resources": ["tokenreviews", "subjectaccessreviews"]}]


def grant(cluster, name, rules, subject):
    cluster.create(manifest("ClusterRole", name, rules=rules))
    return cluster.create(manifest("ClusterRoleBinding", name, subjects=[subject],
                                   roleRef={"kind": "ClusterRole", "name": name}))


def new_token(cluster, name):
    account = cluster.create(manifest("ServiceAccount", name))
    return cluster.api.request("POST", object_path(account, "token"), {"spec": {}})["status"]["token"]


class Guarded(Troupe):
    """A Troupe with all three addresses."""

    def __init__(self, account, folder):
        folder.mkdir()
        super().__init__(account, folder / "troupe.log")
        self.certificate, self._key = folder / "cert.pem", folder / "key.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=troupe", "-addext",
                        "subjectAltName=IP:127.0.0.1", "-keyout", self._key, "-out", self.certificate],
                       check=True, capture_output=True)
        self.api = urllib3.HTTPSConnectionPool("127.0.0.1", free_port(), ca_certs=str(self.certificate), retries=False,
                                               timeout=DEADLINE)
        self.probes = urllib3.HTTPConnectionPool("127.0.0.1", free_port(), retries=False, timeout=DEADLINE)

    def serve(self, *flags):
        self.launch("--probes", f"[127.0.0.1]:{self.probes.port}", "--api", f"127.0.0.1:{self.api.port}",
                    "--api-cert", self.certificate, "--api-key", self._key, *flags)
        self.wait_pages(["/readyz"])

    def ask(self, path, token=None, method="GET", **options):
        return self.api.urlopen(method, path, headers={"Authorization": f"Bearer {token}"} if token else {}, **options)

    def status_for_host(self, host):
        return self._rest.request("GET", "/ws/v1/partitions", headers={"Host": host}).status

    def command(self, *flags, **environment):
        return subprocess.run([os.environ["TROUPE"], "queues", "--server", f"127.0.0.1:{self.api.port}", "--ca",
                               self.certificate, *flags], env=environment, capture_output=True, text=True)


@pytest.fixture
def new_guarded(account, cluster, tmp_path):
    cluster.create_all(example("queues.yaml"))
    grant(cluster, "test-reviewer", REVIEWER_RULES,
          {"kind": "ServiceAccount", "name": account.name, "namespace": account.namespace})
    started = []

    def start(*flags):
        started.append(Guarded(account, tmp_path / str(len(started))))
        started[-1].serve(*flags)
        return started[-1]
    yield start
    for each in reversed(started):
        each.stop()
    if lease := cluster.api.get(manifest("Lease", "troupe", {"namespace": account.namespace})):
        cluster.api.delete(lease)


@pytest.fixture
def reader(cluster):
    """The token of an account that has the role through its group, and the binding."""
    group = {"kind": "Group", "name": f"system:serviceaccounts:{cluster.namespace}"}
    return new_token(cluster, "reader"), grant(cluster, "test-reader", READER_RULES, group)


def test_without_the_role_only_the_public_routes_answer(new_guarded, cluster):
    troupe, stranger = new_guarded(), new_token(cluster, "stranger")
    for path in PUBLIC:
        assert troupe.ask(path).status == troupe.probes.request("GET", path).status == 200
    for path in (*PRIVATE, "/ws/v1/events/stream", "/debug/fullstatedump", "/nothing", "/healthz/../ws/v1/config",
                 "/ws/v1/partition/default/node/..%2F..%2F..%2F..%2F..%2Fversion"):
        assert [troupe.ask(path, token).status for token in (None, "made-up", stranger)] == [401, 401, 403], path
    assert troupe.ask(PRIVATE[0]).headers["WWW-Authenticate"].startswith("Bearer")
    # Kubernetes lets every user get these.
    assert {troupe.ask(path, stranger).status for path in ("/api", "/apis/x", "/version", "/openapi/v3")} == {404}
    assert troupe.ask("/ws/v1/validate-conf", stranger, "POST", body=b"#" * 5_000_000).status == 403

    assert "--token-file" in troupe.command().stderr
    assert "reader role" in troupe.command(TROUPE_TOKEN=stranger).stderr
    assert [troupe.status_for_host(host) for host in ("localhost:9080", "rebound.example:9080")] == [200, 403]
    assert stranger not in troupe.log()


def test_the_role_reads_but_only_over_tls(new_guarded, reader, tmp_path):
    troupe, (token, _) = new_guarded(), reader
    for path in PRIVATE:
        until(lambda: troupe.ask(path, token).status == 200, f"the role to read {path}")
        refusal = troupe.probes.request("GET", path, headers={"Authorization": f"Bearer {token}"})
        assert refusal.status == 403 and f"port {troupe.api.port}" in refusal.data.decode()
    assert json.loads(troupe.ask("/ws/v1/validate-conf", token, "POST", body="nonsense: 1").data)["allowed"] is False
    assert troupe.ask("/debug/fullstatedump", token).status == 403
    with socket.create_connection(("127.0.0.1", troupe.api.port), DEADLINE) as plain:
        plain.sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
        assert not plain.recv(100).startswith(b"HTTP")

    (tmp_path / "token").write_text(token + "\n")
    assert "root" in troupe.command("--token-file", tmp_path / "token").stdout
    assert token not in troupe.log()


def test_a_stream_ends_when_the_role_is_taken_away(new_guarded, reader, cluster):
    troupe, (token, binding) = new_guarded(), reader
    stream = troupe.ask("/ws/v1/events/stream", token, preload_content=False)
    assert stream.status == 200
    cluster.remove(binding)
    assert json.loads(stream.read().splitlines()[-1])["status_code"] == 403


def test_a_standby_checks_tokens_too(new_guarded, reader):
    token, _ = reader
    new_guarded("--leader-elect").wait_pages(["/leaderz"])
    standby = new_guarded("--leader-elect")
    assert standby.ask("/leaderz").status == 503
    assert [standby.ask("/ws/v1/config", each).status for each in (None, "made-up", token)] == [401, 401, 200]
    # Each of these replicas has a key of its own, like a stranger whose address is in the Lease.
    assert standby.ask("/ws/v1/partitions", token).status == 503
    assert "does not have this replica's TLS key" in standby.log()


def test_nobody_gets_in_while_the_api_server_is_away(new_guarded, reader, plane):
    troupe, (token, _) = new_guarded(), reader
    plane.api_server.kill()
    try:
        assert troupe.ask("/ws/v1/config", token).status == 503
        assert troupe.ask("/healthz").status == 200
    finally:
        plane.start_api_server()
    until(lambda: troupe.ask("/ws/v1/config", token).status == 200, "the token to be accepted")
    assert token not in troupe.log()


def test_one_tls_connection_serves_many_uploads(new_guarded, reader):
    troupe, (token, _) = new_guarded(), reader
    until(lambda: troupe.ask("/ws/v1/validate-conf", token, "POST", body="").status == 200, "the role to count")

    def port_used_for_an_upload():
        answer = troupe.ask("/ws/v1/validate-conf", token, "POST", body="a: 1", preload_content=False)
        port = answer.connection.sock.getsockname()[1]
        assert answer.status == 200 and answer.read()
        return port
    assert len({port_used_for_an_upload() for _ in range(150)}) == 1
