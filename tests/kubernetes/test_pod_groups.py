"""PodGroups, and the coming and going of their CRDs."""
import pytest

from manifests import condition, is_running, is_unschedulable, manifest, node, node_of, pod
from pod_groups import plugins_member, volcano_member
from processes import until

AS_VOLCANO = ("--scheduler-name", "yunikorn", "--scheduler-name", "volcano")


def waits_with(text):
    def has_the_message(item):
        return text in condition(item, "PodScheduled").get("message", "")
    return has_the_message


def test_a_crd_may_be_absent_come_later_and_go(cluster, troupe, plugins):
    cluster.create(node("n1", cpu=3))
    cluster.wait_event(cluster.run(plugins_member("alone", "none")), "Warning", "the cluster has no podgroups")

    plugins.install()
    cluster.create_all(plugins_member(f"train-{index}", "train") for index in range(3))
    cluster.wait_count(3, waits_with("does not exist"), cluster.pods)
    plugins.create("train", minMember=3)
    cluster.wait_count(3, is_unschedulable, cluster.pods)
    cluster.create(node("n2", cpu=2))
    cluster.wait_count(4, is_running, cluster.pods)

    plugins.uninstall()
    cluster.run(plugins_member("after", "other"))
    troupe.wait_application("train", "Running")
    assert not cluster.placeholders_ever()
    assert "podgroups" not in troupe.log()


def test_a_lower_minimum_starts_a_waiting_gang(cluster, troupe, plugins):
    plugins.install()
    cluster.create(node("n1", cpu=2))
    plugins.create("train", minMember=3)
    cluster.create_all(plugins_member(f"train-{index}", "train") for index in range(3))
    cluster.wait_count(3, is_unschedulable, cluster.pods)
    plugins.change("train", minMember=2)
    cluster.wait_count(2, is_running, cluster.pods)


@pytest.mark.no_webhook
def test_volcanos_phases_go_on_across_a_restart(cluster, troupe, volcano):
    troupe.stop()
    troupe.start(*AS_VOLCANO)
    volcano.install()
    volcano.create("train", minMember=2, queue="batch")
    volcano.wait_status("train", phase="Inqueue")
    troupe.kill()
    volcano.create("meanwhile", minMember=2)
    troupe.start(*AS_VOLCANO)
    volcano.wait_status("meanwhile", phase="Inqueue")

    cluster.create(node("n1"))
    pods = cluster.create_all(volcano_member(f"train-{index}", "train", schedulerName="volcano") for index in range(2))
    volcano.wait_status("train", phase="Running", running=2)
    assert troupe.wait_application("train", "Running")["queueName"] == "root.batch"
    for each in pods:
        cluster.kubelet.finish(each)
    volcano.wait_status("train", phase="Completed", running=0, succeeded=2)


@pytest.mark.no_webhook
def test_a_real_volcanos_pod_groups_are_left_alone(cluster, troupe, volcano):
    volcano.install()
    for name in ("empty", "theirs", "ours"):
        volcano.create(name, minMember=1)
    cluster.create(node("n1"))
    cluster.create(volcano_member("theirs", "theirs", schedulerName="volcano"))
    cluster.create(volcano_member("ours", "ours"))
    volcano.wait_status("ours", phase="Running")
    assert volcano.status("empty") == volcano.status("theirs") == {}


def test_without_the_right_to_list_them_only_their_pods_wait(cluster, unstarted, plugins):
    plugins.install()
    plugins.create("train", minMember=1)
    cluster.create(node("n1"))
    role = cluster.api.get(manifest("ClusterRole", "troupe"))
    cluster.api.patch(role, {"rules": [rule for rule in role["rules"] if rule["apiGroups"] != ["scheduling.x-k8s.io"]]})
    try:
        unstarted.start()
        member = cluster.wait(cluster.create(plugins_member("member", "train")), waits_with("cannot list podgroups"))
        cluster.run(pod("plain"))
        until(lambda: "the account needs the right" in unstarted.log(), "the cause in the log")
        assert not node_of(cluster.api.get(member))
    finally:
        cluster.api.patch(role, {"rules": role["rules"]})
    cluster.wait(member, is_running)
