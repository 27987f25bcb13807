import json

import pytest

from manifests import Y, condition, container, gang, is_running, is_unschedulable, manifest, node, node_of, pod
from processes import until

GPU = "nvidia.com/gpu"
H100 = GPU + "@h100"


@pytest.fixture
def start(cluster, account, unstarted):
    """Starts Troupe on one node of each model, with these resources for each queue."""
    def with_queues(**resources):
        flavors = [{"name": model, "nodeSelector": {"model": model}} for model in ("h100", "a100")]
        queues = [{"name": name, "resources": quota, "properties": {"preemption.delay": "1s"}}
                  for name, quota in resources.items()]
        rules = [{"name": "provided"}, {"name": "tag", "value": "namespace", "create": True}]
        text = json.dumps({"partitions": [{"name": "default", "flavors": flavors, "placementrules": rules,
                                           "queues": [{"name": "root", "submitacl": "*", "queues": queues}]}]})
        cluster.create(manifest("ConfigMap", "yunikorn-configs", {"namespace": account.namespace},
                                data={"queues.yaml": text}))
        cluster.create_all(node(model, 16, {"model": model}, {GPU: "4"}) for model in ("h100", "a100"))
        unstarted.start()
        return unstarted
    return with_queues


def gpu_pod(name, queue, **spec):
    return pod(name, app=queue, queue="root." + queue, containers=[container(requests={"cpu": "1", GPU: "1"})], **spec)


def wait_usage(troupe, queue, amount):
    until(lambda: (troupe.get(f"queue/root.{queue}") or {}).get("allocatedResource", {}).get(H100, 0) == amount,
          f"{queue} to use {amount} {H100}")


def test_a_maximum_on_a_model_holds_across_a_restart_and_a_new_label(cluster, start):
    troupe = start(nlp={"max": {H100: 2}})
    cluster.create_all(gpu_pod(f"any-{index}", "nlp") for index in range(6))
    hosts = [node_of(each) for each in cluster.wait_count(6, is_running, cluster.pods)]
    assert sorted(hosts) == ["a100"] * 4 + ["h100"] * 2

    troupe.kill()
    picky = cluster.create(gpu_pod("picky", "nlp", nodeSelector={"model": "h100"}))
    flexible = cluster.create(gpu_pod("flexible", "nlp"))
    troupe.start()
    wait_usage(troupe, "nlp", 2)
    told = condition(cluster.wait(picky, lambda now: condition(now, "PodScheduled")), "PodScheduled")
    assert (told["reason"], H100 in told["message"]) == ("SchedulingSkipped", True)
    cluster.wait(flexible, is_unschedulable)

    cluster.api.patch(manifest("Node", "h100"), {"metadata": {"labels": {"model": "a100"}}})
    cluster.wait(flexible, is_running)
    wait_usage(troupe, "nlp", 0)


def test_a_guarantee_on_a_model_is_won_back_there(cluster, start):
    troupe = start(owner={"guaranteed": {H100: 2}}, holder={"guaranteed": {GPU + "@a100": 4}})
    cluster.create_all(gpu_pod(f"holder-{index}", "holder") for index in range(8))
    cluster.wait_count(8, is_running, cluster.pods)
    for owner in cluster.create_all(gpu_pod(f"owner-{index}", "owner") for index in range(2)):
        assert node_of(cluster.wait(owner, is_running)) == "h100"
    wait_usage(troupe, "holder", 2)


def test_a_namespace_quota_may_name_a_model(cluster, start):
    start()
    quota = {Y + "namespace.quota": json.dumps({H100: "1"})}
    namespace = cluster.new_namespace(annotations=quota)
    cluster.create_all(gpu_pod(f"any-{index}", "unknown", metadata={"namespace": namespace}) for index in range(6))

    def pods():
        return cluster.api.list("Pod", namespace)

    cluster.wait_count(1, is_unschedulable, pods)
    assert [node_of(each) for each in cluster.wait_count(5, is_running, pods)].count("h100") == 1


def test_placeholders_and_their_pods_share_one_quota_on_a_model(cluster, start):
    troupe = start(nlp={"max": {H100: 2}})
    annotations = gang(6, minResource={"cpu": "1", GPU: "1"})
    cluster.create_all(gpu_pod(f"worker-{index}", "nlp", annotations=annotations) for index in range(6))
    hosts = [node_of(each) for each in cluster.wait_count(6, is_running, cluster.pods)]
    assert hosts.count("h100") == 2
    cluster.wait_no_placeholders()
    wait_usage(troupe, "nlp", 2)
