"""A canary as the guide installs it, beside the pods of YuniKorn. It has a control plane of its own."""
import json

import pytest

from api import collection_path
from chart import Account, Release
from cluster import Cluster
from control_plane import ControlPlane
from kubelet import Kubelet
from manifests import Y, gang, is_running, is_unschedulable, manifest, node, node_of, pod
from processes import until
from scheduler import Troupe
from webhook import Webhook

CANARY = {"pool": "canary"}
BOB = {Y + "user.info": json.dumps({"user": "bob", "groups": ["ml"]})}


@pytest.fixture(scope="module")
def plane():
    with ControlPlane() as running:
        running.start_controllers()
        yield running


@pytest.fixture(scope="module")
def release(plane):
    return Release(plane, {"schedulerName": "troupe", "canary": {"nodeSelector": "pool in (canary, trial)"}},
                   enabled=True, failurePolicy="Fail", bypassSchedulers=["yunikorn"])


def test_a_canary_keeps_to_its_nodes_and_its_pods(plane, release, tmp_path, request):
    kubelet = Kubelet(plane.api)
    request.addfinalizer(kubelet.stop)
    webhook = Webhook(release, tmp_path)
    request.addfinalizer(webhook.stop)
    webhook.set_registered(True)
    cluster = Cluster(plane.api, kubelet)
    first, _ = cluster.create_all([node("first", cpu=2, labels=CANARY), node("second", cpu=8)])
    placeholder = gang(1) | {"internal." + Y + "placeholder": "true"}
    theirs = [cluster.run(pod("running", nodeName="second", annotations=BOB)),
              cluster.run(pod("placeholder", nodeName="second", annotations=placeholder)),
              cluster.create(pod("waiting"))]
    assert {each["spec"]["schedulerName"] for each in theirs} == {"yunikorn"}

    troupe = Troupe(Account(release, "troupe"), tmp_path / "troupe.log")
    request.addfinalizer(troupe.stop)
    troupe.start()
    ours = cluster.run(pod("routed", cpu=2, schedulerName="default-scheduler"))
    assert node_of(ours) == "first"
    later = cluster.wait(cluster.create(pod("later", schedulerName="troupe")), is_unschedulable)
    assert troupe.get("queue/root")["maxResource"]["vcore"] == 2000

    plane.api.patch(first, {"metadata": {"labels": {"pool": None}}})
    plane.api.patch(node("second"), {"metadata": {"labels": CANARY}})
    assert node_of(cluster.wait(later, is_running)) == "second"
    until(lambda: troupe.get("queue/root")["maxResource"]["vcore"] == 8000, "the root to follow the labels")
    troupe.wait_cpu_in_use(f"root.{cluster.namespace}", 3000)
    assert [plane.api.get(each) for each in (*theirs, ours)] == [*theirs, ours]

    # The other scheduler's work does not depend on the webhook either.
    webhook.stop()
    for name, is_refused in (("yunikorn", False), ("troupe", True)):
        trial = pod("trial", annotations=BOB, schedulerName=name, restartPolicy="Never")
        job = manifest("Job", "trial", apiVersion="batch/v1",
                       spec={"template": {"metadata": {"annotations": BOB}, "spec": trial["spec"]}})
        for item in (trial, job):
            objection = plane.api.objection(collection_path(item["kind"], cluster.namespace), item)
            assert "failed calling webhook" in objection if is_refused else not objection
