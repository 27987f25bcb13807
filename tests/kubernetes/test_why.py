import time

import pytest

from manifests import condition, gang, is_running, is_unschedulable, manifest, node, pod
from processes import until


def test_a_pod_is_told_what_the_route_says(cluster, troupe):
    cluster.create_all([node("plain"), node("small", cpu=1, labels={"pool": "gpu"}),
                        node("tainted", labels={"pool": "gpu"}, taints=[{"key": "team", "effect": "NoSchedule"}])])
    waiting = cluster.wait(cluster.create(pod("picky", cpu=2, app="picky", nodeSelector={"pool": "gpu"})),
                           is_unschedulable)
    [reason] = troupe.get("application/picky/why", "/troupe/v1")["reasons"]
    assert (reason["code"], reason["nodes"]) == ("constraints", {"too-small": 1, "taint": 1, "node-selector": 1})
    assert cluster.wait_event(waiting, "Warning", "FailedScheduling")["note"] == reason["message"]


def test_the_first_pod_of_a_gang_hears_why_its_placeholders_wait(cluster, troupe):
    cluster.create(node("n1", cpu=1))
    driver = cluster.create(pod("driver", app="gang", annotations=gang(2, member=False)))
    assert "It can never fit" in cluster.wait_event(driver, "Warning", "A placeholder of its gang waits")["note"]


@pytest.mark.no_webhook
def test_a_pod_stops_asking_for_nodes_while_a_quota_holds_it(cluster, troupe):
    quota = {"yunikorn.apache.org/namespace.quota": '{"cpu": "3"}'}
    cluster.api.patch(manifest("Namespace", cluster.namespace), {"metadata": {"annotations": quota}})
    cluster.create_all([node("n1", cpu=3), node("n2", cpu=3, labels={"pool": "other"})])
    cluster.run(pod("foreign", cpu=3, schedulerName="another", nodeName="n2"))
    cluster.settle()
    waiting = cluster.create(pod("waiting", cpu=2, app="one", nodeSelector={"pool": "other"}))
    cluster.wait(waiting, is_unschedulable)

    rival = cluster.wait(cluster.create(pod("rival", cpu=2, app="two")), is_running)
    until(lambda: condition(cluster.api.get(waiting), "PodScheduled")["reason"] == "SchedulingSkipped", "the quota")
    cluster.wait_event(waiting, "Warning", "the limit for queue")
    cluster.kubelet.finish(rival)
    cluster.wait(waiting, is_unschedulable)


@pytest.mark.no_webhook
def test_a_pod_behind_an_application_count_says_what_the_route_says(cluster, troupe):
    cluster.api.patch(manifest("Namespace", cluster.namespace),
                      {"metadata": {"annotations": {"yunikorn.apache.org/namespace.maxApps": "1"}}})
    cluster.create(node("n1", cpu=1))
    cluster.settle()
    cluster.run(pod("first", app="first"))
    waiting = cluster.wait(cluster.create(pod("second", app="second")), lambda now: condition(now, "PodScheduled"))
    [reason] = troupe.get("application/second/why", "/troupe/v1")["reasons"]
    told = condition(waiting, "PodScheduled")
    assert (told["reason"], told["message"]) == ("SchedulingSkipped", reason["message"])


def test_a_pods_deadline_gives_the_start_of_the_next(cluster, troupe):
    def start_of(application):
        return troupe.get(f"application/{application}/why", "/troupe/v1").get("start", {})

    def seconds_until_start():
        return troupe.get("application/second/why", "/troupe/v1").get("estimatedStart", 0) / 1e9 - time.time()

    cluster.create(node("n1", cpu=1))
    first = cluster.run(pod("first", app="first"))
    cluster.wait(cluster.create(pod("second", app="second")), is_unschedulable)
    assert start_of("second")["applicationID"] == "first"
    # Kubernetes lets a running pod get a deadline, or a shorter one.
    for seconds in (3600, 600):
        cluster.api.patch(first, {"spec": {"activeDeadlineSeconds": seconds}})
        until(lambda: seconds - 60 < seconds_until_start() <= seconds, "the estimate")
