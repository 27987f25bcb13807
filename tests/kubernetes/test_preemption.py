from datetime import datetime, timezone

import pytest

from manifests import (REQUIRED, Y, condition, container, example, is_running, is_terminating, manifest, name_of, node,
                       node_of, pod, uid_of)


@pytest.mark.no_webhook
def test_a_queue_wins_back_its_guarantee(cluster, troupe):
    cluster.create(node("n1", cpu=3))
    cluster.create_priority_class("precious", 0, annotations={Y + "allow-preemption": "false"})
    cluster.run(pod("foreign", schedulerName="another", nodeName="n1"))
    victim = cluster.run(pod("victim", app="one", queue="root.batch"))
    cluster.run(pod("precious", app="other", queue="root.batch", priorityClassName="precious"))
    cluster.kubelet.hold(victim)

    owner = cluster.create(pod("owner", app="owner", queue="root.production"))
    mark = condition(cluster.wait(victim, is_terminating), "DisruptionTarget")
    assert (mark.get("status"), mark.get("reason")) == ("True", "PreemptionByScheduler")
    assert mark["message"].endswith("the application owner in the queue root.production")
    assert not node_of(cluster.wait(owner, lambda now: now["status"].get("nominatedNodeName") == "n1"))

    cluster.kubelet.release(victim)
    cluster.wait(owner, lambda now: is_running(now) and "nominatedNodeName" not in now["status"])
    assert {name_of(each) for each in cluster.pods() if not is_terminating(each)} == {"foreign", "precious", "owner"}


def test_a_daemon_set_makes_room_on_its_own_node(cluster, troupe):
    cluster.create_all([node("full", cpu=1), node("empty")])
    victim = cluster.run(pod("victim", app="batch", nodeName="full"))
    labels = {"agent": "logs"}
    daemons = cluster.create(manifest("DaemonSet", "logs", spec={
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": [container()]}}}))
    owner = {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "logs", "uid": uid_of(daemons), "controller": True}
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["full"]}]}
    agent = cluster.run(pod("agent", metadata={"ownerReferences": [owner]},
                            affinity={"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}}))
    assert node_of(agent) == "full"
    assert uid_of(victim) not in [uid_of(each) for each in cluster.pods() if is_running(each)]


def test_a_victim_is_chosen_that_breaks_no_disruption_budget(cluster, troupe):
    cluster.create_all([node("n1", cpu=1), node("n2", cpu=1), node("n3", cpu=1)])
    cluster.create(manifest("PodDisruptionBudget", "db",
                            spec={"minAvailable": 2, "selector": {"matchLabels": {"role": "db"}}}))
    for name, role in (("first", "db"), ("victim", "web"), ("last", "db")):
        cluster.run(pod(name, app=name, queue="root.batch", labels={"role": role}))
    cluster.run(pod("owner", app="owner", queue="root.production"))
    assert set(map(name_of, cluster.pods())) == {"first", "last", "owner"}


def evict_at(pod):
    return pod["metadata"].get("annotations", {}).get("troupe/evictAt")


def test_a_notice_is_called_off_and_the_next_outlasts_a_restart(cluster, unstarted):
    [queues] = example("queues.yaml")
    queues["data"]["queues.yaml"] = queues["data"]["queues.yaml"].replace(
        "- name: batch\n", "- name: batch\n            properties: {preemption.notice: 8s}\n")
    cluster.create_all([queues, node("n1", cpu=1)])
    unstarted.start()
    victim = cluster.run(pod("victim", app="one", queue="root.batch"))
    cluster.kubelet.hold(victim)

    withdrawn = cluster.create(pod("withdrawn", app="withdrawn", queue="root.production"))
    cluster.wait(victim, evict_at)
    cluster.wait_event(victim, "Warning", "the application withdrawn in the queue root.production")
    cluster.remove(withdrawn)
    spared = cluster.wait(victim, lambda now: not evict_at(now))
    assert (condition(spared, "troupe/Eviction")["status"], is_terminating(spared)) == ("False", False)

    owner = cluster.create(pod("owner", app="owner", queue="root.production"))
    due = evict_at(cluster.wait(victim, evict_at))
    unstarted.kill()
    unstarted.start()
    evicted = cluster.wait(victim, is_terminating)
    assert evict_at(evicted) == due
    assert 0 <= (datetime.now(timezone.utc) - datetime.fromisoformat(due)).total_seconds() < 4
    cluster.kubelet.release(victim)
    cluster.wait(owner, is_running)
