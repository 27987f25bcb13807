import pytest

from manifests import (Y, claim, claim_volume, example, gang, is_running, is_terminating, is_unschedulable, name_of,
                       node, node_of, node_selector, pod, volume)
from processes import until


def test_a_pod_is_unschedulable_until_a_node_comes(cluster, troupe):
    first = cluster.wait(cluster.create(pod("first")), is_unschedulable)
    cluster.create(node("n1", cpu=1))
    cluster.wait(first, is_running)
    second = cluster.wait(cluster.create(pod("second")), is_unschedulable)
    cluster.api.patch(node("n1"), {"status": {"allocatable": {"cpu": "2"}}}, "status")
    assert not is_unschedulable(cluster.wait(second, is_running))


def test_a_namespace_quota_holds_pods_back_without_asking_for_nodes(cluster, unstarted):
    [namespace] = cluster.create_all(example("namespace.yaml"))
    cluster.namespace = name_of(namespace)
    cluster.create(node("n1", cpu=2))
    unstarted.start()
    cluster.create_all(pod(f"pod-{index}") for index in range(3))
    running = cluster.wait_count(2, is_running, cluster.pods)
    cluster.settle()
    cluster.create(node("n2"))
    cluster.settle()
    [waiting] = [each for each in cluster.pods() if not node_of(each)]
    assert not is_unschedulable(waiting)
    assert unstarted.get("queue/root.interns")["maxResource"] == {"vcore": 2000, "memory": 8 << 30}

    cluster.kubelet.finish(running[0])
    cluster.wait(waiting, is_running)


def test_a_gated_pod_is_unknown_until_its_last_gate_goes(cluster, troupe):
    cluster.create(node("n1"))
    gated = cluster.create(pod("gated", app="gated", schedulingGates=[{"name": "one"}, {"name": "two"}]))
    cluster.api.patch(gated, {"spec": {"schedulingGates": [{"name": "two"}]}})
    cluster.run(pod("later"))
    assert troupe.get("application/gated") is None
    cluster.api.patch(gated, {"spec": {"schedulingGates": None}})
    cluster.wait(gated, is_running)


@pytest.mark.no_webhook
def test_a_foreign_pod_takes_room_until_it_is_gone_but_no_quota(cluster, troupe):
    foreign = cluster.create(pod("foreign", cpu=2, queue="root.batch", schedulerName="another", nodeName="n1"))
    cluster.create(node("n1", cpu=3))
    cluster.run(pod("fits", app="ours", queue="root.batch"))
    troupe.wait_cpu_in_use("root.batch", 1000)
    cluster.kubelet.hold(foreign)
    cluster.api.delete(foreign)
    cluster.wait(foreign, is_terminating)
    waiting = cluster.wait(cluster.create(pod("waits")), is_unschedulable)
    cluster.kubelet.release(foreign)
    cluster.wait(waiting, is_running)


def test_a_pod_that_shrinks_frees_room_once_the_kubelet_has_done_it(cluster, troupe):
    def size(cpu):
        return {"requests": {"cpu": str(cpu)}}

    def report(cpu):
        status = {"name": "main", "allocatedResources": size(cpu)["requests"], "resources": size(cpu)}
        cluster.api.patch(big, {"status": {"containerStatuses": [status]}}, "status")

    cluster.create(node("n1", cpu=3))
    big = cluster.run(pod("big", cpu=3))
    report(3)
    cluster.api.patch(big, {"spec": {"containers": [big["spec"]["containers"][0] | {"resources": size(1)}]}}, "resize")
    waiting = cluster.wait(cluster.create(pod("waiting", cpu=2)), is_unschedulable)
    report(1)
    cluster.wait(waiting, is_running)


@pytest.mark.no_webhook
def test_only_pods_that_name_the_scheduler_are_its_own(cluster, unstarted):
    cluster.create(node("n1"))
    unstarted.start("--scheduler-name", "troupe", "--scheduler-name", "second")
    other = cluster.create(pod("other", app="other"))
    cluster.run(pod("ours", schedulerName="troupe"))
    cluster.run(pod("gang", app="gang", annotations=gang(2), schedulerName="second"))
    assert {each["spec"]["schedulerName"] for each in cluster.placeholders_ever()} == {"second"}
    assert unstarted.get("application/other") is None
    assert not node_of(cluster.api.get(other))


def test_the_higher_priority_gets_the_last_place(cluster, unstarted):
    cluster.create(node("n1", cpu=1))
    cluster.create_priority_class("urgent", 1000)
    low = cluster.create(pod("a-low", app="low"))
    high = cluster.create(pod("b-high", app="high", priorityClassName="urgent"))
    unstarted.start()
    cluster.wait(high, is_running)
    cluster.wait(low, is_unschedulable)


def test_a_pod_whose_resource_claim_is_missing_waits_and_says_why(cluster, troupe):
    cluster.create(node("n1"))
    held = cluster.create(pod("held", resourceClaims=[{"name": "gpu", "resourceClaimName": "gpu"}]))
    cluster.wait_event(held, "Warning", "The ResourceClaim")
    cluster.settle()
    held = cluster.api.get(held)
    assert not node_of(held) and not is_unschedulable(held)


def test_a_pod_waits_for_its_claim_and_then_goes_to_the_volume(cluster, troupe):
    cluster.create_all([node("a-roomy", cpu=64), node("b-near", labels={"shelf": "7"})])
    missing = cluster.create(pod("before-the-claim", volumes=[claim_volume("scratch")]))
    cluster.wait_event(missing, "Warning", "scratch")
    unbound = cluster.create(claim("scratch"))
    cluster.wait_event(cluster.create(pod("after-the-claim", volumes=[claim_volume("scratch")])), "Warning", "scratch")
    cluster.settle()
    assert not any(map(node_of, cluster.pods()))

    cluster.bind_claim(unbound, volume("disk", affinity=node_selector({"key": "shelf", "operator": "Exists"})))
    assert set(map(node_of, cluster.wait_count(2, is_running, cluster.pods))) == {"b-near"}


def test_a_read_write_once_pod_claim_has_one_user_at_a_time(cluster, unstarted):
    cluster.create_all([node("n1"), node("n2")])
    cluster.create_bound_claim(volume("solo", mode="ReadWriteOncePod"), cluster.namespace)
    cluster.create_all(pod(name, volumes=[claim_volume("solo")]) for name in ("one", "two"))
    unstarted.start()
    [first] = cluster.wait_count(1, is_running, cluster.pods)
    cluster.settle()
    [second] = [each for each in cluster.pods() if not node_of(each)]
    cluster.wait_event(second, "Warning", "ReadWriteOncePod")
    cluster.kubelet.finish(first)
    cluster.wait(second, is_running)


@pytest.mark.no_webhook
def test_a_malformed_annotation_is_named_and_spares_other_pods(cluster, troupe):
    cluster.create(node("n1", cpu=16))
    faults = [  # The annotation, its value, and a word that the warning must have.
        ("task-groups", '[{"name": "a",', "task-groups"),
        ("task-groups", '[{"name": "a", "minMember": -1, "minResource": {"cpu": 1}}]', "minMember"),
        ("task-groups", '[{"name": "a", "minMember": 1, "minResource": {"cpu": "lots"}}]', "lots"),
        ("task-groups", "[" * 100_000, "task-groups"),
        ("user.info", "ann", "user.info"),
    ]
    for index, (key, value, word) in enumerate(faults):
        cluster.wait_event(cluster.run(pod(f"bad-{index}", app=f"bad-{index}", annotations={Y + key: value})),
                           "Warning", word)
    cluster.run(pod("good", app="good", annotations={Y + "user.info": '{"user": "ann", "groups": ["ml"]}'}))
    assert [troupe.wait_application(name, "Running")["user"] for name in ("bad-4", "good")] == ["nobody", "ann"]
    assert not cluster.placeholders_ever()


@pytest.mark.parametrize("closed, change", [
    ({"unschedulable": True}, {"spec": {"unschedulable": False}}),
    ({"taints": [{"key": "repair", "effect": "NoSchedule"}]}, {"spec": {"taints": None}}),
    ({"labels": {"pool": "other"}}, {"metadata": {"labels": {"pool": "ours"}}}),
], ids=["cordon", "taint", "label"])
def test_a_waiting_pod_takes_a_node_that_opens(cluster, troupe, closed, change):
    target = cluster.create(node("n1", **{"labels": {"pool": "ours"}} | closed))
    waiting = cluster.wait(cluster.create(pod("waiting", nodeSelector={"pool": "ours"})), is_unschedulable)
    cluster.api.patch(target, change)
    cluster.wait(waiting, is_running)


def test_a_deleted_node_takes_no_pods_and_its_own_count_when_it_returns(cluster, troupe):
    first = cluster.create(node("n1", cpu=2))
    cluster.run(pod("resident", app="resident"))
    cluster.api.delete(first)
    until(lambda: troupe.get("nodes") == [], "the node to go")
    cluster.create_all([pod("one"), pod("two")])
    cluster.create(node("n1", cpu=2))
    cluster.wait_count(2, is_running, cluster.pods)
    cluster.settle()
    assert cluster.most_pods_on_a_node() == 2
