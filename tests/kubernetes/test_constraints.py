"""Constraints among pods that are decided together. Each rule by itself is in test_differential.py."""
import collections

import pytest

from manifests import HOSTNAME, REQUIRED, ZONE, container, gang, is_running, is_unschedulable, node, node_of, pod

LABELS = {"role": "worker"}
AMONG_WORKERS = {"labelSelector": {"matchLabels": LABELS}}
APART = {"affinity": {"podAntiAffinity": {REQUIRED: [AMONG_WORKERS | {"topologyKey": HOSTNAME}]}}}
TOGETHER = {"affinity": {"podAffinity": {REQUIRED: [AMONG_WORKERS | {"topologyKey": ZONE}]}}}
SPREAD = {"topologySpreadConstraints": [
    AMONG_WORKERS | {"topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]}
ONE_PORT = {"containers": [container(requests={"cpu": "1"}, ports=[{"containerPort": 80, "hostPort": 80}])]}


@pytest.fixture(autouse=True)
def nodes(cluster):
    """Left to itself, the node order would choose the large node nearly every time."""
    cpus = {"a1": 640, "a2": 16, "b1": 16, "c1": 16}
    cluster.create_all(node(name, cpu, {ZONE: name[0]}) for name, cpu in cpus.items())


def per_zone(pods):
    return sorted(collections.Counter(node_of(each)[0] for each in pods).values())


def create_workers(cluster, count, **fields):
    cluster.create_all(pod(f"worker-{index}", app="job", labels=LABELS, **fields) for index in range(count))


@pytest.mark.parametrize("rule", [APART, ONE_PORT], ids=["anti-affinity", "host port"])
def test_one_to_a_node(cluster, unstarted, rule):
    create_workers(cluster, 12, **rule)
    unstarted.start()
    cluster.wait_count(8, is_unschedulable, cluster.pods)
    running = cluster.wait_count(4, is_running, cluster.pods)
    cluster.remove(running[0])
    cluster.wait_count(4, is_running, cluster.pods)
    assert cluster.most_pods_on_a_node() == 1


@pytest.mark.parametrize("rule, expected", [(SPREAD, [4, 4, 4]), (TOGETHER, [12])], ids=["spread", "affinity"])
def test_zones(cluster, unstarted, rule, expected):
    create_workers(cluster, 12, **rule)
    unstarted.start()
    assert per_zone(cluster.wait_count(12, is_running, cluster.pods)) == expected


def test_a_pod_follows_one_that_comes_later(cluster, troupe):
    follower = cluster.wait(cluster.create(pod("follower", **TOGETHER)), is_unschedulable)
    cluster.create(pod("leader", labels=LABELS, nodeSelector={HOSTNAME: "c1"}))
    assert node_of(cluster.wait(follower, is_running)) == "c1"


@pytest.mark.parametrize("size, group, rule, expected", [
    (4, APART | {"labels": LABELS}, APART, [1, 1, 2]),
    (4, {}, APART, [1, 1, 2]),
    (4, {}, ONE_PORT, [1, 1, 2]),
    (6, SPREAD | {"labels": LABELS}, SPREAD, [2, 2, 2]),
    (6, {}, SPREAD, [2, 2, 2]),
], ids=["anti-affinity", "anti-affinity of members only", "host port", "spread", "spread of members only"])
def test_gang_members(cluster, troupe, size, group, rule, expected):
    create_workers(cluster, size, annotations=gang(size, **group), **rule)
    members = cluster.wait_count(size, is_running, cluster.pods)
    assert per_zone(members) == expected
    assert rule is SPREAD or len(set(map(node_of, members))) == size
    cluster.wait_no_placeholders()
    assert len(cluster.placeholders_ever()) == size
