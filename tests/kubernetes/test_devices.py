"""Dynamic Resource Allocation. These tests have a control plane of their own, with the features of Kubernetes 1.36."""
import json

import pytest

from api import collection_path
from chart import Account, Release
from cluster import Cluster
from devices import (DRIVER, GATES, allocation_of, claim_template, device_class, device_plane, device_slice, devices_of,
                     request, resource_claim, results_of, selectors, using)
from kubelet import Kubelet
from manifests import (condition, container, example, gang, is_running, is_terminating, is_turned_away,
                       is_unschedulable, manifest, name_of, node, node_of, pod, uid_of)
from processes import until

GPUS = "gpu.deviceclass.resource.k8s.io/devices"


@pytest.fixture(scope="module")
def plane():
    with device_plane() as running:
        running.start_controllers("garbagecollector,resourceclaim-controller", GATES)
        yield running


@pytest.fixture(scope="module")
def kubelet(plane):
    running = Kubelet(plane.api)
    yield running
    running.stop()


@pytest.fixture(scope="module")
def account(plane):
    return Account(Release(plane, guardIdentity=False), "troupe")


@pytest.fixture
def cluster(plane, kubelet):
    used = Cluster(plane.api, kubelet)
    used.create_all([node("n1"), node("n2"), device_class(extendedResourceName="example.com/gpu")])
    yield used
    used.clean()
    for claim in plane.api.list("ResourceClaim"):
        used.remove(claim)


@pytest.fixture
def troupe(unstarted, cluster):
    cluster.create_all(example("gpu-queues.yaml"))
    unstarted.start()
    return unstarted


def claims(cluster):
    return cluster.api.list("ResourceClaim", cluster.namespace)


def devices_in_use(cluster):
    return sorted(device for claim in claims(cluster) for device in devices_of(claim))


def test_the_manuals_example_gets_its_devices_with_their_config(cluster, troupe):
    devices = [{"name": name, "capacity": {"memory": {"value": memory}}}
               for name, memory in (("small", "16Gi"), ("large", "80Gi"))]
    cluster.create(device_slice("n2", devices))
    config = {"opaque": {"driver": DRIVER, "parameters": {"sharing": "none"}}}
    cluster.api.patch(device_class(), {"spec": {"config": [config]}})
    template, trainer = map(cluster.create, example("gpu-pod.yaml"))
    assert node_of(cluster.wait(trainer, is_running)) == "n2"

    [claim] = claims(cluster)
    assert results_of(claim) == [{"request": "gpu", "driver": DRIVER, "pool": "n2", "device": "large"}]
    assert allocation_of(claim)["devices"]["config"] == [config | {"source": "FromClass", "requests": ["gpu"]}]
    assert claim["status"]["reservedFor"] == [{"resource": "pods", "name": "trainer", "uid": uid_of(trainer)}]

    second = cluster.create(pod("second", resourceClaims=using(template)))
    cluster.wait(second, is_unschedulable)
    cluster.kubelet.finish(trainer)
    cluster.wait(second, is_running)


def test_pods_share_a_claim_that_counts_once_against_a_quota_across_a_kill(cluster, troupe):
    cluster.create(device_slice("n1", 8))
    shared, one = cluster.create_all([resource_claim("shared", request(count=3)), claim_template("one")])
    sharers = cluster.create_all(pod(f"sharer-{index}", cpu=0, queue="root.research", resourceClaims=using(shared))
                                 for index in range(3))
    cluster.wait_count(3, is_running, cluster.pods)
    troupe.kill()
    cluster.create_all(pod(f"own-{index}", cpu=0, queue="root.research", resourceClaims=using(one))
                       for index in range(3))
    troupe.start()
    cluster.wait_count(4, is_running, cluster.pods)
    for waiting in cluster.wait_count(2, is_turned_away, cluster.pods):
        cluster.wait(waiting, lambda now: "root.research" in condition(now, "PodScheduled")["message"])
    assert troupe.get("queue/root.research")["allocatedResource"][GPUS] == 4
    assert devices_in_use(cluster) == [f"n1/d{index}" for index in range(4)]

    for sharer in sharers:
        cluster.kubelet.finish(sharer)
    until(lambda: sum(is_running(each) for each in cluster.pods() if "own" in name_of(each)) == 3, "the rest to run")


def test_no_device_is_given_twice_while_troupe_is_killed_again_and_again(cluster, troupe):
    cluster.create_all([device_slice("n1", 12), device_slice("n2", 12)])
    one = cluster.create(claim_template("one"))
    for turn in range(5):
        cluster.create_all(pod(f"p-{turn}-{index}", cpu=0, resourceClaims=using(one)) for index in range(6))
        troupe.kill()
        troupe.start()
    cluster.wait_count(24, is_running, cluster.pods)
    cluster.wait_count(6, is_unschedulable, cluster.pods)
    assert len(set(devices_in_use(cluster))) == len(devices_in_use(cluster)) == 24


@pytest.mark.parametrize("annotations", [{"troupe/minMembers": "3"}, gang(3, minResource={"cpu": "1", GPUS: "1"})],
                         ids=["minimum", "placeholders"])
def test_a_gang_gets_all_its_devices_or_none(cluster, troupe, annotations):
    cluster.create(device_slice("n1", 2))
    one = cluster.create(claim_template("one"))
    cluster.create_all(pod(f"member-{index}", app="gang", annotations=annotations, resourceClaims=using(one))
                       for index in range(3))
    cluster.wait_count(3, is_turned_away, cluster.pods)
    assert devices_in_use(cluster) == []
    cluster.create(device_slice("n2", 1))
    cluster.wait_count(3, is_running, cluster.pods)
    assert devices_in_use(cluster) == ["n1/d0", "n1/d1", "n2/d0"]


def test_a_queue_wins_back_the_device_that_it_needs(cluster, troupe):
    cluster.create(device_slice("n1", 2))
    one, first = cluster.create_all([
        claim_template("one"),
        resource_claim("first", request(selectors=selectors(f"device.attributes['{DRIVER}'].index == 0")))])
    victim, spared = (cluster.run(pod(name, queue="root.research", resourceClaims=using(one)))
                      for name in ("victim", "spared"))
    cluster.kubelet.hold(victim)
    owner = cluster.create(pod("owner", queue="root.production", resourceClaims=using(first)))
    cluster.wait(victim, is_terminating)
    cluster.wait(owner, lambda now: now["status"].get("nominatedNodeName") == "n1")
    assert not allocation_of(cluster.api.get(first))
    cluster.kubelet.release(victim)
    cluster.wait(owner, is_running)
    assert devices_in_use(cluster) == ["n1/d0", "n1/d1"]
    assert not is_terminating(cluster.api.get(spared))


def test_an_allocation_on_a_full_node_is_cleared(cluster, troupe):
    cluster.create_all([device_slice("n1", 1), device_slice("n2", 1)])
    cluster.run(pod("filler", cpu=4, nodeName="n1"))
    claim = cluster.create(resource_claim("stale"))
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["n1"]}]}
    cluster.api.patch(claim, {"status": {"allocation": {
        "devices": {"results": [{"request": "r", "driver": DRIVER, "pool": "n1", "device": "d0"}]},
        "nodeSelector": {"nodeSelectorTerms": [term]}}}}, "status")
    cluster.run(pod("p", resourceClaims=using(claim)))
    assert devices_in_use(cluster) == ["n2/d0"]


def test_claims_whose_parameters_have_white_space_are_allocated_shared_and_freed(cluster, troupe):
    def send_spaced(method, path, item):
        return cluster.api.request(method, path, json.dumps(item | {"apiVersion": "resource.k8s.io/v1"}, indent=1))

    cluster.create(device_slice("n1", 2))
    config = {"opaque": {"driver": DRIVER, "parameters": {"z": 1, "a": "<b>"}}}
    path = collection_path("ResourceClaim", cluster.namespace)
    new, given = (send_spaced("POST", path, resource_claim(name, config=[config])) for name in ("new", "given"))
    send_spaced("PUT", f"{path}/given/status", given | {"status": {"allocation": {"devices": {
        "results": [{"request": "r", "driver": DRIVER, "pool": "n1", "device": "d0"}],
        "config": [config | {"source": "FromClaim"}]}}}})
    pods = [cluster.run(pod(name, resourceClaims=using(new, given))) for name in ("first", "second")]
    assert devices_in_use(cluster) == ["n1/d0", "n1/d1"]
    assert [len(claim["status"]["reservedFor"]) for claim in claims(cluster)] == [2, 2]
    for each in pods:
        cluster.remove(each)
    cluster.wait(new, lambda now: not allocation_of(now) and "finalizers" not in now["metadata"])


def test_the_api_names_the_pod_that_holds_a_device_also_after_a_restart(cluster, troupe):
    cluster.create(device_slice("n1", 2))
    cluster.run(pod("p", app="train", resourceClaims=using(cluster.create(resource_claim("c")))))
    troupe.kill()
    troupe.start()
    [held] = until(lambda: (troupe.get("devices?application=train", "/troupe/v1") or {}).get("items"), "the device")
    assert held["claims"] == [{"claim": f"{cluster.namespace}/c",
                               "pods": [{"pod": f"{cluster.namespace}/p", "applicationID": "train", "nodeID": "n1"}]}]
    [allocation] = troupe.get("application/train", "/troupe/v1")["allocationList"]["items"]
    assert allocation["devices"] == [{"pool": f"{DRIVER}/n1", "name": "d0", "claim": f"{cluster.namespace}/c"}]


def test_a_selector_that_fails_holds_its_pod(cluster, troupe):
    cluster.create(device_slice("n1", 1))
    failing = selectors(f"device.attributes['{DRIVER}'].colour == 1")
    claim = cluster.create(resource_claim("c", request(selectors=failing)))
    held = cluster.create(pod("held", resourceClaims=using(claim)))
    cluster.wait_event(held, "Warning", "colour")
    cluster.wait(held, lambda now: condition(now, "PodScheduled").get("reason") == "SchedulerError")


def test_an_incomplete_pool_and_an_empty_claim_are_allocated_as_in_kubernetes_1_34(cluster, troupe):
    cluster.create(device_slice("n1", 1, pool={"name": "n1", "generation": 1, "resourceSliceCount": 2}))
    both = cluster.create_all([resource_claim("one"), resource_claim("empty", requests=[])])
    assert node_of(cluster.run(pod("p", resourceClaims=using(*both)))) == "n1"


def test_partitions_and_shares_fit_their_device(cluster, troupe):
    def part(name, memory):
        return {"name": name, "consumesCounters": [{"counterSet": "card", "counters": {"memory": {"value": memory}}}]}

    policy = {"default": "1Gi", "validRange": {"min": "1Gi", "step": "1Gi"}}
    shareable = part("half", "4Gi") | {"allowMultipleAllocations": True,
                                       "capacity": {"memory": {"value": "4Gi", "requestPolicy": policy}}}
    cluster.create(device_slice("n1", [shareable, part("whole", "8Gi")],
                                sharedCounters=[{"name": "card", "counters": {"memory": {"value": "8Gi"}}}]))
    share, any_one = cluster.create_all([claim_template("share", request(capacity={"requests": {"memory": "1500Mi"}})),
                                         claim_template("any")])
    for name in ("first", "second"):
        cluster.run(pod(name, resourceClaims=using(share)))
    assert [results_of(claim)[0]["consumedCapacity"] for claim in claims(cluster)] == [{"memory": "2Gi"}] * 2
    cluster.wait(cluster.create(pod("third", resourceClaims=using(any_one))), is_unschedulable)


def test_taints_keep_out_requests_that_do_not_tolerate_them(cluster, troupe):
    rule = cluster.create(manifest("DeviceTaintRule", "drain", spec={
        "deviceSelector": {"driver": DRIVER, "device": "b"}, "taint": {"key": "old", "effect": "NoSchedule"}}))
    tainted = {"name": "a", "taints": [{"key": "hot", "effect": "NoExecute"}]}
    cluster.create(device_slice("n1", [tainted, {"name": "b"}]))
    toleration = {"key": "hot", "operator": "Exists"}
    plain, tolerant = cluster.create_all([resource_claim("plain"),
                                          resource_claim("tolerant", request(tolerations=[toleration]))])
    waiting = cluster.wait(cluster.create(pod("plain", resourceClaims=using(plain))), is_unschedulable)
    cluster.run(pod("tolerant", resourceClaims=using(tolerant)))
    assert results_of(cluster.api.get(tolerant))[0]["tolerations"] == [toleration]
    cluster.remove(rule)
    cluster.wait(waiting, is_running)


def test_an_extended_resource_comes_from_a_claim_where_no_node_advertises_it(cluster, troupe):
    cluster.create_all([device_slice("n1", 2), node("plugin", resources={"example.com/gpu": "3"})])

    def asking(name, count):
        wanted = {"example.com/gpu": str(count)}
        return pod(name, containers=[container(requests=wanted)], initContainers=[container("warm-up", wanted)])

    assert node_of(cluster.run(asking("large", 3))) == "plugin"
    small = cluster.run(asking("small", 2))
    [claim] = claims(cluster)
    assert devices_of(claim) == ["n1/d0", "n1/d1"]
    status = small["status"]["extendedResourceClaimStatus"]
    assert status["resourceClaimName"] == name_of(claim)
    assert {each["containerName"]: each["requestName"] for each in status["requestMappings"]} == dict.fromkeys(
        ("main", "warm-up"), results_of(claim)[0]["request"])
    late = cluster.wait(cluster.create(asking("late", 1)), is_unschedulable)
    cluster.api.delete(small)
    assert node_of(cluster.wait(late, is_running)) == "n1"


def test_a_bind_waits_for_the_devices_binding_conditions(cluster, troupe):
    cluster.create(device_slice("n1", [{"name": "slow", "bindingConditions": ["Attached"],
                                        "bindingFailureConditions": ["Broken"]}]))
    claim = cluster.create(resource_claim("c"))
    waiting = cluster.create(pod("p", resourceClaims=using(claim)))

    def report(kind):
        state = {"type": kind, "status": "True", "reason": "Test", "message": "",
                 "lastTransitionTime": "2026-01-01T00:00:00Z"}
        device = {"driver": DRIVER, "pool": "n1", "device": "slow", "conditions": [state]}
        cluster.api.patch(claim, {"status": {"devices": [device]}}, "status")

    cluster.wait(waiting, lambda now: "Attached" in condition(now, "PodScheduled").get("message", ""))
    report("Broken")
    cluster.wait_event(waiting, "Warning", "Broken")
    cluster.wait(claim, lambda now: allocation_of(now) and "devices" not in now["status"])
    report("Attached")
    cluster.wait(waiting, is_running)


def test_without_the_right_to_read_claims_other_pods_still_run(cluster, unstarted, account):
    cluster.create(device_slice("n1", 1))
    [role] = [each for each in cluster.api.list("ClusterRole")
              if name_of(each).startswith("troupe") and "resourceclaims" in str(each["rules"])]
    cluster.api.patch(role, {"rules": [rule for rule in role["rules"] if rule["resources"] != ["resourceclaims"]]})
    try:
        unstarted.start()
        held = cluster.create(pod("held", resourceClaims=using(cluster.create(resource_claim("c")))))
        cluster.wait_event(held, "Warning", "may not read it")
        cluster.run(pod("plain"))
    finally:
        cluster.api.patch(role, {"rules": role["rules"]})
    cluster.wait(held, is_running)
