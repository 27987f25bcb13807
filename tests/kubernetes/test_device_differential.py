"""Troupe and kube-scheduler each get a copy of random worlds with devices, and must do the same with their pods."""
import collections
import itertools
import json
import os
import time

import pytest

from cluster import Cluster, in_parallel
from device_worlds import CLASSES, RULES, DeviceWorld
from devices import GATES, allocation_of, results_of
from manifests import condition, is_turned_away, name_of, node_of
from processes import DEADLINE
from test_devices import account, kubelet, plane  # noqa: F401 (fixtures)

FIRST_SEED = int(os.environ.get("TROUPE_FIRST_SEED", 1))
SEEDS = int(os.environ.get("TROUPE_SEEDS", 1))
WORLDS = int(os.environ.get("TROUPE_DEVICE_WORLDS", 119))

Outcome = collections.namedtuple("Outcome", "runs node allocations message")


@pytest.fixture
def cluster(plane, kubelet):  # noqa: F811
    used = Cluster(plane.api, kubelet)
    used.namespace = used.new_namespace(labels={"resource.kubernetes.io/admin-access": "true"})
    yield used
    used.clean()
    in_parallel(used.remove, plane.api.list("ResourceClaim"))


@pytest.fixture
def start_reference(plane, cluster):  # noqa: F811
    started = []
    yield lambda: started.append(plane.start_kube_scheduler(GATES)) or started[-1]
    for daemon in started:
        daemon.kill()


def build(cluster, worlds):
    cluster.create_all(CLASSES + [item for world in worlds for item in world.objects()])
    in_parallel(lambda holder: cluster.api.patch(cluster.create(holder[0]), {"status": holder[1]}, "status"),
                [holder for world in worlds for holder in world.holders])


def comparable(allocation, world):
    """Without what differs from one copy to the other."""
    allocation.pop("allocationTimestamp", None)
    for result in allocation.get("devices", {}).get("results", []):
        result["shareID"] = "shareID" in result
    return json.loads(json.dumps(allocation).replace(world.name, "world"))


def add_tolerations(claim):
    """The API has each result repeat its request's tolerations, which kube-scheduler 1.34.3 fails to do."""
    options = {}
    for request in claim["spec"]["devices"]["requests"]:
        options[request["name"]] = request.get("exactly")
        options |= {f"{request['name']}/{each['name']}": each for each in request.get("firstAvailable", [])}
    for result in results_of(claim):
        if tolerations := options[result["request"]].get("tolerations"):
            result.setdefault("tolerations", tolerations)


def outcome(world, pod, claims):
    """`runs` is None while there is no verdict. A pod that waits for its devices to be attached has got its node."""
    used = [claim for name, claim in claims.items()
            if name.startswith(f"{world.name}-") and not name.startswith(f"{world.name}-holder")]
    if pod["spec"]["schedulerName"] == "default-scheduler":
        for claim in used:
            add_tolerations(claim)
    runs = bool(node_of(pod)) or any("bindingConditions" in each for claim in used for each in results_of(claim))
    is_final = all(map(allocation_of, used)) if runs else is_turned_away(pod)
    node = name_of(world.nodes[0]) if runs and len(world.nodes) == 1 else node_of(pod) or ""
    return Outcome(runs if is_final else None, node.replace(world.name, "world"),
                   [comparable(allocation_of(claims[name_of(claim)]), world) for claim in world.claims],
                   condition(pod, "PodScheduled").get("message"))


def outcomes(cluster, worlds, reference):
    """Once all have a verdict, or else at the deadline."""
    deadline = time.monotonic() + DEADLINE
    while True:
        time.sleep(1)  # The lists are long.
        reference.require_alive()
        pods, claims = ({name_of(item): item for item in cluster.api.list(kind, cluster.namespace)}
                        for kind in ("Pod", "ResourceClaim"))
        found = [outcome(world, pods[world.name], claims) for world in worlds]
        if all(each.runs is not None for each in found) or time.monotonic() > deadline:
            return found


def agree(world, ours, theirs):
    must_pick_alike = ours.node and ours.node == theirs.node and world.has_one_order()
    picks_agree = not must_pick_alike or ours.allocations == theirs.allocations
    return ours.runs is not None and ours.runs == theirs.runs and picks_agree


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + SEEDS))
def test_troupe_gives_devices_as_kube_scheduler_does(cluster, unstarted, start_reference, seed):
    ours, theirs = ([DeviceWorld(f"{side}{index}", f"{seed}/{index}", rule, scheduler)
                     for index, rule in zip(range(WORLDS), itertools.cycle(RULES))]
                    for side, scheduler in (("ours", "yunikorn"), ("theirs", "default-scheduler")))
    build(cluster, ours + theirs)
    # Both list the finished worlds before they schedule anything, so neither can judge by a part of one.
    reference = start_reference()
    unstarted.start(DISABLE_RESERVATION="true")
    cluster.create_all(world.pod for world in ours + theirs)
    found = outcomes(cluster, ours + theirs, reference)

    tally, faults = collections.Counter(), []
    for world, our, their in zip(ours, found, found[WORLDS:]):
        tally[world.rule, their.runs] += 1
        if not agree(world, our, their):
            facts = json.dumps(world.objects() + world.holders + [world.pod])
            faults.append(f"{world.name} ({world.rule})\n  Troupe: {our}\n  kube-scheduler: {their}\n  {facts}")
    for rule in RULES:
        print(f"{rule}: {tally[rule, True]} placed, {tally[rule, False]} refused")
    assert not faults, f"{len(faults)} disagreements\n" + "\n".join(faults[:10])
    assert 0.25 < sum(tally[rule, True] for rule in RULES) / WORLDS < 0.75, "one verdict is rare"
