"""What is remembered across a failover: runs and usage in PostgreSQL, and fair shares in a ConfigMap."""
import json
import os
import signal
import time

import pytest

from manifests import is_running, manifest, node, pod
from postgres import Postgres
from processes import until
from test_standby import SHORT_LEASE, Replica, elect, lease  # noqa: F401 (a fixture)

OUTAGE = float(os.environ.get("TROUPE_OUTAGE_SECONDS", 4))
NATIVE = "/troupe/v1"


@pytest.fixture
def postgres():
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture
def pair(account, cluster, lease, tmp_path):  # noqa: F811
    queues = [{"name": "batch"}, {"name": "modest"},
              {"name": "prod", "resources": {"guaranteed": {"vcore": 2}}, "properties": {"preemption.delay": "1s"}}]
    root = {"name": "root", "submitacl": "*", "properties": {"fairshare.halfLife": "1h"}, "queues": queues}
    cluster.create(manifest("ConfigMap", "yunikorn-configs", {"namespace": account.namespace},
                            data={"queues.yaml": json.dumps({"partitions": [{"name": "default", "queues": [root]}]})}))
    both = [Replica(account, tmp_path / f"{name}.log") for name in ("first", "second")]
    yield both
    for each in reversed(both):
        print(each.log())
        each.stop()
    for left in (lease, past_use_map(account)):
        if found := cluster.api.get(left):
            cluster.api.delete(found)


def past_use_map(account):
    return manifest("ConfigMap", "troupe-past-use", {"namespace": account.namespace})


def fail_over(first, second):
    first.kill()
    until(second.leads, "the standby to lead")


def cpu_seconds(troupe, queue):
    rows = troupe.get(f"usage?since=1h&queue={queue}", NATIVE)["items"]
    return sum(row["seconds"]["vcore"] for row in rows) / 1000


def outcomes(troupe):
    return {run["applicationID"]: run["outcome"] for run in (troupe.get("runs", NATIVE) or {"items": []})["items"]}


def test_postgres_keeps_runs_and_usage_through_an_outage_and_a_failover(cluster, postgres, pair):
    first, second = elect(pair, "--history", postgres.url, *SHORT_LEASE)
    cluster.create(node("n0", 3))
    steady = cluster.run(pod("steady", app="steady", queue="root.modest"))
    began = time.monotonic()
    victim = cluster.run(pod("victim-pod", 2, app="victim", queue="root.batch"))
    until(lambda: len(outcomes(first)) == 2, "both runs to be stored")

    postgres.stop()
    cluster.run(pod("winner-pod", 2, app="winner", queue="root.prod"))
    until(lambda: "troupe_history_failing 1" in first.page("/ws/v1/metrics"), "the outage to show")
    assert first.ask(NATIVE + "/partition/default/runs")[0] == 503
    time.sleep(OUTAGE)
    postgres.start()
    until(lambda: outcomes(first).get("victim") == "preempted", "the changes to be stored")

    fail_over(first, second)
    cluster.remove(steady)
    lasted = time.monotonic() - began
    until(lambda: outcomes(second).get("steady") == "completed", "its end to be stored")
    assert cpu_seconds(second, "root.modest") == pytest.approx(lasted, abs=1.5)
    runs = second.get("runs?search=ROOT.", NATIVE)
    assert (runs["total"], runs["history"]["lost"]) == (3, 0)
    [eviction] = second.get("application/victim/run", NATIVE)["evictions"]
    assert eviction["for"] == {"applicationID": "winner", "queueName": "root.prod",
                               "pod": f"{cluster.namespace}/winner-pod"}
    [found] = second.get(f"pods?search={cluster.namespace}/victim-", NATIVE)["items"]
    assert (found["key"], found["nodeID"]) == (victim["metadata"]["uid"], "n0")
    assert len(second.get("usage/series?since=10m&by=queue", NATIVE)["items"]) == 3
    assert "w0rd" not in first.log() + second.log()


def test_a_leader_that_starts_during_an_outage_counts_each_second_once(cluster, postgres, pair):
    first, second = elect(pair, "--history", postgres.url, "--history-retention", "30s", *SHORT_LEASE)
    cluster.create(node("n0"))
    steady = cluster.run(pod("steady", app="steady", queue="root.modest"))
    began = time.monotonic()
    until(lambda: outcomes(first), "the run to be stored")
    postgres.stop()
    fail_over(first, second)
    cluster.run(pod("later", app="later", queue="root.batch"))
    cluster.remove(steady)
    lasted = time.monotonic() - began
    postgres.start()
    until(lambda: outcomes(second) == {"steady": "completed", "later": "active"}, "the changes to be stored")
    assert cpu_seconds(second, "root.modest") == pytest.approx(lasted, abs=1.5)
    assert second.get("runs", NATIVE)["total"] == 2


def test_a_postgres_that_hangs_is_shown_as_failing(cluster, postgres, pair):
    first, _ = elect(pair, "--history", postgres.url)
    cluster.create(node("n0"))
    cluster.run(pod("steady", app="steady", queue="root.modest"))
    until(lambda: outcomes(first), "the run to be stored")
    postgres.signal_all(signal.SIGSTOP)
    try:
        cluster.run(pod("later", app="later", queue="root.batch"))
        until(lambda: "scheduling goes on: it does not answer" in first.log(), "the failure to show")
    finally:
        postgres.signal_all(signal.SIGCONT)
    until(lambda: outcomes(first) == {"steady": "active", "later": "active"}, "the changes to be stored")


def test_past_use_decides_after_a_failover_with_no_database(cluster, account, pair):
    first, second = elect(pair, *SHORT_LEASE)
    host = cluster.create(node("n0", 2))
    hog = cluster.run(pod("first", 2, app="first", queue="root.batch"))
    until(lambda: cluster.api.get(past_use_map(account)), "past use to be saved")
    cluster.api.patch(host, {"spec": {"unschedulable": True}})
    cluster.create_all(pod(f"more-{index}", 2, app="more", queue="root.batch") for index in range(3))
    turn = cluster.create(pod("turn", 2, app="turn", queue="root.modest"))
    fail_over(first, second)
    cluster.remove(hog)
    second.wait_cpu_in_use("root.batch", 0)
    cluster.api.patch(host, {"spec": {"unschedulable": False}})
    cluster.wait(turn, is_running)
