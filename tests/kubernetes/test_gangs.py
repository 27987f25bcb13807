import json

import pytest

from manifests import Y, gang, is_running, is_terminating, is_unschedulable, manifest, node, node_of, pod, uid_of


def has_failed(pod):
    return pod["status"]["phase"] == "Failed"


def gang_of_three_with_room_for_two(cluster, style):
    cluster.create(node("n1", cpu=2))
    annotations = gang(3, f"gangSchedulingStyle={style} placeholderTimeoutInSeconds=4")
    cluster.create_all(pod(f"member-{index}", app="gang", annotations=annotations) for index in range(3))


@pytest.mark.parametrize("heads", [1, 0])
def test_a_group_that_scales_from_zero_has_ordinary_members(cluster, troupe, heads):
    cluster.create(node("n1"))
    groups = json.dumps([{"minResource": {"cpu": "1"}, "name": "head", "minMember": heads},
                         {"minResource": {"cpu": "1"}, "name": "workers", "minMember": 0}])
    for name in ("head", "workers"):
        cluster.run(pod(name, app="ray", annotations={Y + "task-groups": groups, Y + "task-group-name": name}))
    cluster.settle()
    assert len(cluster.placeholders_ever()) == heads
    assert not [each for each in cluster.api.list("Event", cluster.namespace) if each["type"] == "Warning"]


def test_a_hard_timeout_fails_the_gang(cluster, troupe):
    gang_of_three_with_room_for_two(cluster, "Hard")
    members = cluster.wait_count(3, has_failed, cluster.pods)
    assert {(node_of(each), each["status"]["reason"]) for each in members} == {(None, "ResourceReservationTimeout")}
    troupe.wait_application("gang", "Failed")
    cluster.wait_no_placeholders()
    assert len(cluster.placeholders_ever()) == 3
    cluster.run(pod("next", cpu=2))


def test_after_a_soft_timeout_the_members_run_one_by_one(cluster, troupe):
    gang_of_three_with_room_for_two(cluster, "Soft")
    running = cluster.wait_count(2, is_running, cluster.pods)
    assert not cluster.placeholders()
    [last] = [each for each in cluster.pods() if not node_of(each)]
    cluster.kubelet.finish(running[0])
    cluster.wait(last, is_running)
    assert len(cluster.placeholders_ever()) == 3
    assert cluster.most_pods_on_a_node() == 2


def test_a_member_waits_until_its_placeholder_is_really_gone(cluster, troupe):
    cluster.create(node("n1"))
    cluster.run(pod("driver", app="gang", annotations=gang(1, member=False)))
    [placeholder] = cluster.wait_count(1, is_running, cluster.placeholders)
    cluster.pin(placeholder)
    member = cluster.create(pod("member", app="gang", annotations=gang(1)))
    cluster.wait(placeholder, is_terminating)
    cluster.settle()
    waiting = cluster.api.get(member)
    assert not node_of(waiting) and not is_unschedulable(waiting)

    cluster.unpin(placeholder)
    cluster.wait(member, is_running)


def test_a_lost_placeholder_is_made_again(cluster, troupe):
    cluster.create(node("n1", cpu=1))
    cluster.create_all(pod(f"member-{index}", app="gang", annotations=gang(2)) for index in range(2))
    [lost] = cluster.wait_count(1, is_running, cluster.placeholders)
    cluster.remove(lost)
    cluster.settle()
    cluster.create(node("n2", cpu=1))
    cluster.wait_count(2, is_running, cluster.pods)
    assert len(cluster.placeholders_ever()) == 3


def test_placeholders_follow_their_group_and_pass_restricted_pod_security(cluster, troupe):
    cluster.create_all([node("n1"), node("n2", labels={"pool": "big"})])
    cluster.api.patch(manifest("Namespace", cluster.namespace),
                      {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}})
    annotations = gang(2, member=False, name="Big_Workers", nodeSelector={"pool": "big"}, labels={"cost": "ml"})
    driver = pod("driver", app="My_App.1", annotations=annotations)
    driver["spec"]["containers"][0]["securityContext"] = {
        "runAsNonRoot": True, "allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"}}
    driver = cluster.run(driver)
    for placeholder in cluster.wait_count(2, is_running, cluster.placeholders):
        assert node_of(placeholder) == "n2"
        assert placeholder["metadata"]["labels"].items() >= {"cost": "ml", Y + "app-id": "My_App.1"}.items()
        assert [owner["uid"] for owner in placeholder["metadata"]["ownerReferences"]] == [uid_of(driver)]


@pytest.mark.parametrize("cpu", [1, 4], ids=["incomplete", "complete"])
def test_placeholders_go_without_the_garbage_collector(cluster, troupe, cpu):
    cluster.create(node("n1", cpu=cpu))
    driver = cluster.create(pod("driver", app="gang", annotations=gang(2, member=False)))
    cluster.wait_count(min(cpu, 2), is_running, cluster.placeholders)
    cluster.api.delete(driver, propagationPolicy="Orphan")
    cluster.wait_no_placeholders()
    troupe.wait_application("gang", "Completed")


def test_a_gang_beyond_its_queue_is_rejected(cluster, troupe):
    cluster.create(node("n1"))
    member = cluster.create(pod("member", app="gang", queue="root.batch", annotations=gang(17), restartPolicy="Never"))
    assert cluster.wait(member, has_failed)["status"]["reason"] == "ApplicationRejected"
    assert not cluster.placeholders_ever()


def test_a_gang_with_a_topology_waits_whole_for_one_rack(cluster, troupe):
    cluster.create_all([node("a1", cpu=2, labels={"rack": "a"}), node("b1", cpu=2, labels={"rack": "b"})])
    annotations = gang(3) | {"troupe/topology": "rack"}
    cluster.create_all(pod(f"member-{index}", app="gang", annotations=annotations) for index in range(3))
    cluster.wait_count(3, is_unschedulable, cluster.pods)
    cluster.create(node("b2", cpu=1, labels={"rack": "b"}))
    members = cluster.wait_count(3, is_running, cluster.pods)
    assert {node_of(each) for each in members} == {"b1", "b2"}
    assert not cluster.placeholders_ever()


def test_held_room_is_lent_and_taken_back_from_a_pod_that_overruns(cluster, unstarted, account):
    root = {"name": "root", "submitacl": "*", "properties": {"gang.placement": "whole", "backfill": "enabled"},
            "queues": [{"name": "default"}]}
    queues = json.dumps({"partitions": [{"name": "default", "queues": [root]}]})
    cluster.create(manifest("ConfigMap", "yunikorn-configs", {"namespace": account.namespace},
                            data={"queues.yaml": queues}))
    cluster.create(node("n1", cpu=2))
    unstarted.start()
    first = cluster.run(pod("first", app="first", annotations={"troupe/maxRuntime": "1h"}))
    member = cluster.create(pod("member", app="gang", annotations=gang(2)))
    cluster.wait_count(1, is_unschedulable, cluster.placeholders)
    long = cluster.create(pod("long", app="long", annotations={"troupe/maxRuntime": "2h"}))
    short = cluster.run(pod("short", app="short", annotations={"troupe/maxRuntime": "1s"}))
    assert not any(map(node_of, cluster.placeholders()))

    cluster.kubelet.finish(first)
    cluster.wait(member, is_running)
    assert not cluster.api.get(short) and not node_of(cluster.api.get(long))
