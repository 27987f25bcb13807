import json
import os
import urllib.request

import pytest

from api import object_path
from manifests import example, gang, manifest, node, pod, uid_of
from processes import Daemon, free_port, until


@pytest.fixture
def shadow(plane, cluster, tmp_path):
    """Starts a shadow under the manual's account, and gives a function that reads one of its routes."""
    account, *rights, deployment = example("shadow.yaml")
    for item in (account, *rights):
        cluster.create(json.loads(json.dumps(item).replace('"yunikorn"', f'"{cluster.namespace}"')))
    grant = plane.api.request("POST", object_path(manifest("ServiceAccount", "troupe-shadow", {
        "namespace": cluster.namespace}), "token"), {"spec": {}})
    address = f"127.0.0.1:{free_port()}"
    arguments = deployment["spec"]["template"]["spec"]["containers"][0]["args"][:2]
    daemon = Daemon([os.environ["TROUPE"], *arguments, "--namespace", cluster.namespace, "--http", address,
                     "--kubeconfig", plane.write_kubeconfig("shadow", grant["status"]["token"])],
                    tmp_path / "shadow.log", {})

    def read(path):
        try:
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            return json.load(opener.open(f"http://{address}{path}"))
        except OSError:
            return None
    try:
        daemon.until(lambda: (read("/troupe/v1/shadow") or {}).get("looked"), "the shadow's first look")
        yield read
    finally:
        daemon.kill()


@pytest.mark.no_webhook
def test_a_shadow_reports_with_only_the_right_to_read(cluster, shadow):
    def reported():
        return {(each["kind"], each["subject"].split("/")[-1]) for each in shadow("/troupe/v1/shadow")["differences"]}

    queues = "partitions: [{name: default, queues: [{name: root, submitacl: '*', queues: [{name: a}]}]}]"
    cluster.create(manifest("ConfigMap", "yunikorn-configs", data={"queues.yaml": queues, "service.nothing": "1"}))
    until(lambda: ("setting", "yunikorn-configs") in reported(), "the setting")
    cluster.create(node("n1", cpu=4))
    victim = cluster.run(pod("victim", app="victim", queue="root.a", nodeName="n1"))
    cluster.run(pod("runs", app="runs", queue="root.a", nodeName="n1"))
    plain = cluster.create(pod("plain", app="plain", queue="root.a"))
    cluster.create(pod("member", app="gang", queue="root.a", annotations=gang(9)))
    refused = cluster.create(pod("refused", cpu=9, app="refused", queue="root.a"))
    cluster.api.patch(refused, {"status": {"phase": "Failed", "reason": "ApplicationRejected"}}, "status")
    until(lambda: {("start", "plain"), ("admission", "refused")} <= reported(), "the start and the rejection")

    cluster.remove(victim)
    cluster.create(manifest(
        "Event", "preempted", type="Normal", reason="Informational", action="Informational",
        note=f"Preempted by {uid_of(plain)} from application plain in root.a", eventTime="2027-01-01T00:00:00.000000Z",
        reportingController="yunikorn", reportingInstance="test",
        regarding={"kind": "Pod", "namespace": cluster.namespace, "name": "victim", "uid": uid_of(victim)}))
    until(lambda: ("spare", "victim") in reported(), "the victim")
    queue = shadow("/ws/v1/partition/default/queue/root.a")
    assert queue["allocatedResource"]["vcore"] == 1000
    assert cluster.api.get(plain)["metadata"]["resourceVersion"] == plain["metadata"]["resourceVersion"]
    assert not cluster.placeholders()
