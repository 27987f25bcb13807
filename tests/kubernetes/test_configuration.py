import base64
import gzip
import json

import pytest

from manifests import gang, is_running, is_unschedulable, manifest, name_of, node, node_of, pod
from processes import until


def queues(cpus):
    return json.dumps({"partitions": [{"name": "default", "queues": [
        {"name": "team", "submitacl": "*", "resources": {"max": {"vcore": cpus}}}]}]})


@pytest.fixture
def config_map(cluster, account):
    def create(name, **fields):
        return cluster.create(manifest("ConfigMap", name, {"namespace": account.namespace}, **fields))
    return create


def wait_maximum(troupe, cpus):
    until(lambda: (troupe.get("queue/root.team") or {}).get("maxResource") == {"vcore": cpus * 1000},
          f"a maximum of {cpus}")


def test_both_config_maps_reload(cluster, unstarted, config_map):
    cluster.create(node("n1"))
    unstarted.start()
    defaults = config_map("yunikorn-defaults", data={"queues.yaml": queues(1)})
    wait_maximum(unstarted, 1)
    cluster.create_all(pod(f"pod-{index}", queue="root.team") for index in range(2))
    cluster.wait_count(1, is_running, cluster.pods)

    packed = base64.b64encode(gzip.compress(queues(2).encode())).decode()
    configs = config_map("yunikorn-configs", binaryData={"queues.yaml.gz": packed})
    cluster.wait_count(2, is_running, cluster.pods)
    cluster.api.patch(defaults, {"data": {"queues.yaml": queues(3)}})
    cluster.api.patch(configs, {"binaryData": None, "data": {"queues.yaml": queues(4)}})
    wait_maximum(unstarted, 4)
    cluster.api.delete(configs)
    wait_maximum(unstarted, 3)


FAULTS = [({"queues.yaml": queues("plenty")}, "plenty"),
          ({"queues.yaml": queues(2), "kubernetes.qps": "brisk"}, "kubernetes.qps")]


@pytest.mark.parametrize("data, cause", FAULTS, ids=["queues", "setting"])
@pytest.mark.no_webhook
def test_a_bad_configuration_is_refused_on_reload_and_fatal_at_start(cluster, unstarted, config_map, data, cause):
    cluster.create(node("n1"))
    configs = config_map("yunikorn-configs", data={"queues.yaml": queues(1)})
    unstarted.start()
    wait_maximum(unstarted, 1)
    cluster.api.patch(configs, {"data": data})
    until(lambda: cause in unstarted.log(), "the log to name the fault")
    cluster.run(pod("still-served", queue="root.team"))
    assert unstarted.get("queue/root.team")["maxResource"] == {"vcore": 1000}

    unstarted.kill()
    before = len(unstarted.log())
    unstarted.launch()
    assert unstarted.exit_status() == 1
    assert cause in unstarted.log()[before:]


def test_settings_shape_placeholders_or_turn_them_off(cluster, unstarted, config_map):
    cluster.create(node("n1"))
    config_map("yunikorn-defaults", data={"service.placeholderImage": "tiny", "service.placeholderRunAsUser": "7"})
    configs = config_map("yunikorn-configs", data={"service.placeholderRunAsUser": "8"})
    unstarted.start()
    cluster.run(pod("driver", app="first", annotations=gang(1, member=False)))
    [spec] = [each["spec"] for each in cluster.placeholders()]
    assert (spec["containers"][0]["image"], spec["securityContext"]["runAsUser"]) == ("tiny", 8)

    unstarted.kill()
    cluster.api.patch(configs, {"data": {"service.disableGangScheduling": "true"}})
    unstarted.start()
    assert node_of(cluster.run(pod("member", app="second", annotations=gang(100)))) == "n1"
    assert len(cluster.placeholders_ever()) == 1


def test_a_backfilled_pod_that_overruns_makes_way_for_the_gang(cluster, unstarted, config_map):
    queue = {"name": "team", "submitacl": "*", "properties": {"gang.placement": "whole", "backfill": "enabled"}}
    config_map("yunikorn-configs", data={"queues.yaml": json.dumps({"partitions": [{"queues": [queue]}]})})
    cluster.create(node("n1", cpu=2))
    unstarted.start()
    first = cluster.run(pod("first", app="first", queue="root.team", annotations={"troupe/maxRuntime": "1h"}))
    cluster.create_all(pod(f"member-{index}", app="gang", queue="root.team", annotations=gang(2)) for index in range(2))
    cluster.wait_count(2, is_unschedulable, cluster.placeholders)
    cluster.run(pod("short", app="short", queue="root.team", annotations={"troupe/maxRuntime": "2s"}))
    cluster.kubelet.finish(first)
    members = cluster.wait_count(2, is_running, lambda: [each for each in cluster.pods() if "member" in name_of(each)])
    assert {node_of(each) for each in members} == {"n1"}
    assert "short" not in map(name_of, cluster.pods())
