import base64
import gzip
import json

import pytest

from manifests import gang, is_running, is_unschedulable, manifest, name_of, node, node_of, pod
from processes import until
from test_standby import Replica


def queues(cpus):
    return json.dumps({"partitions": [{"name": "default", "queues": [
        {"name": "team", "submitacl": "*", "resources": {"max": {"vcore": cpus}}}]}]})


@pytest.fixture
def config_map(cluster, account):
    def create(name, **fields):
        return cluster.create(manifest("ConfigMap", name, {"namespace": account.namespace}, **fields))
    return create


@pytest.fixture
def last_good(cluster, account):
    """The copy's name. One that an earlier test's scheduler left is deleted."""
    name = manifest("ConfigMap", "troupe-last-good", {"namespace": account.namespace})
    if left := cluster.api.get(name):
        cluster.api.delete(left)
    return name


def shows_refusal(troupe, cause):
    return (cause in troupe.page("/troupe/v1/config/refusals")
            and "\ntroupe_config_refused 1\n" in troupe.page("/ws/v1/metrics"))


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
def test_a_bad_configuration_is_reported_and_survived(cluster, unstarted, config_map, last_good, data, cause):
    cluster.create(node("n1"))
    configs = config_map("yunikorn-configs", data={"queues.yaml": queues(1)})
    unstarted.start()
    wait_maximum(unstarted, 1)
    cluster.api.patch(configs, {"data": data})
    cluster.wait_event(configs, "Warning", cause)
    assert cause in unstarted.log() and shows_refusal(unstarted, cause)
    cluster.run(pod("still-served", queue="root.team"))
    assert unstarted.get("queue/root.team")["maxResource"] == {"vcore": 1000}

    until(lambda: cluster.api.get(last_good), "the copy to be saved")
    unstarted.kill()
    unstarted.start()
    unstarted.wait_pages(["/readyz"])
    wait_maximum(unstarted, 1)
    assert shows_refusal(unstarted, cause)

    cluster.api.patch(configs, {"data": {"queues.yaml": queues(3), "kubernetes.qps": None}})
    wait_maximum(unstarted, 3)
    cluster.wait_event(configs, "Normal", "ConfigurationAccepted")
    assert "\ntroupe_config_refused 0\n" in unstarted.page("/ws/v1/metrics")


@pytest.mark.no_webhook
def test_a_bad_configuration_with_no_copy_stops_the_start(cluster, unstarted, config_map, last_good):
    configs = config_map("yunikorn-configs", data={"queues.yaml": queues("plenty")})
    unstarted.launch()
    assert unstarted.exit_status() == 1
    assert "plenty" in unstarted.log() and "there is no ConfigMap troupe-last-good" in unstarted.log()
    cluster.wait_event(configs, "Warning", "cannot start")


@pytest.mark.no_webhook
def test_a_fresh_standby_starts_from_the_copy_and_takes_over(cluster, account, config_map, last_good, tmp_path):
    configs = config_map("yunikorn-configs", data={"queues.yaml": queues(1)})
    leader, standby = (Replica(account, tmp_path / f"{name}.log") for name in ("leader", "standby"))
    try:
        until(leader.join().leads, "the first replica to lead")
        until(lambda: cluster.api.get(last_good), "the copy to be saved")
        cluster.api.patch(configs, {"data": {"queues.yaml": queues("plenty")}})
        standby.join()
        assert not standby.leads() and shows_refusal(standby, "plenty")
        leader.stop()
        until(standby.leads, "the standby to lead")
        wait_maximum(standby, 1)
    finally:
        standby.stop()
        leader.stop()
        cluster.api.delete(cluster.api.get(manifest("Lease", "troupe", {"namespace": account.namespace})))


def test_cpu_is_vcore_and_a_slip_gets_an_event(cluster, unstarted, config_map):
    team = {"name": "team", "submitacl": "*", "resources": {"max": {"cpu": 2}}, "properties": {"backfil": "enabled"}}
    configs = config_map("yunikorn-configs", data={"queues.yaml": json.dumps({"partitions": [{"queues": [team]}]})})
    unstarted.start()
    wait_maximum(unstarted, 2)
    cluster.wait_event(configs, "Warning", "did you mean backfill?")

    team["resources"]["max"]["cpu"] = "1500m"
    verdict = unstarted.validate(json.dumps({"partitions": [{"queues": [team]}]}))
    assert verdict["allowed"] and "did you mean backfill?" in verdict["warnings"]
    assert not unstarted.validate("partitions: [{name: gpu, queues: []}]")["allowed"]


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
    cluster.wait_count(2, is_unschedulable, cluster.pods)
    cluster.run(pod("short", app="short", queue="root.team", annotations={"troupe/maxRuntime": "2s"}))
    cluster.kubelet.finish(first)
    members = cluster.wait_count(2, is_running, lambda: [each for each in cluster.pods() if "member" in name_of(each)])
    assert {node_of(each) for each in members} == {"n1"}
    assert "short" not in map(name_of, cluster.pods())
