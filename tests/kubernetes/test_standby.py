"""Two replicas with `--leader-elect`, and each way in which the lead passes from one to the other."""
import json
import os
import re
import socket
import subprocess
import time

import pytest

from api import Unreachable
from manifests import example, gang, is_running, is_terminating, manifest, node, node_of, pod
from processes import until
from scheduler import Troupe

SHORT_LEASE = ("--lease-duration", "4s", "--renew-deadline", "3s", "--retry-period", "500ms")


class Replica(Troupe):
    def join(self, *flags):
        self.launch("--leader-elect", *flags)
        self._daemon.until(lambda: self.ask("/readyz")[0] == 200, "the replica to be ready")
        return self

    def ask(self, path):
        try:
            response = self._rest.request("GET", path)
        except Unreachable:
            return None, ""
        return response.status, response.data.decode()

    def leads(self):
        return self.ask("/leaderz")[0] == 200

    def identity(self):
        return until(lambda: re.search(r"standing for the Lease \S+ as (\S+)", self.log()), "an identity")[1]


@pytest.fixture
def lease(account):
    return manifest("Lease", "troupe", {"namespace": account.namespace})


@pytest.fixture
def replicas(account, cluster, lease, tmp_path):
    """Two that have yet to join."""
    cluster.create_all(example("queues.yaml"))
    both = [Replica(account, tmp_path / f"{name}.log") for name in ("first", "second")]
    yield both
    for each in both:
        print(each.log())
    try:
        both[1].stop()
    finally:
        both[0].stop()
        if left := cluster.api.get(lease):
            cluster.api.delete(left)


def elect(replicas, *flags):
    leader, standby = replicas
    until(leader.join(*flags).leads, "the first replica to lead")
    standby.join(*flags)
    until(lambda: leader.identity() in standby.ask("/leaderz")[1], "the standby to know the leader")
    return leader, standby


def requests_served(cluster, *labels):
    """How many the API server has answered, of those that have all these labels."""
    lines = re.findall(r"^apiserver_request_total\{(.*)\} (\S+)$", cluster.api.request("GET", "/metrics"), re.MULTILINE)
    return sum(float(count) for found, count in lines if all(label in found for label in labels))


class Swap:
    """A gang that fills its nodes, with each member waiting for its placeholder to go."""

    def __init__(self, cluster):
        self.cluster = cluster
        cluster.create_all([node("n1", cpu=2), node("n2", cpu=2), node("n3", cpu=1)])
        cluster.run(pod("driver", app="gang", annotations=gang(4, member=False)))
        self.placeholders = cluster.wait_count(4, is_running, cluster.placeholders)
        for each in self.placeholders:
            cluster.pin(each)
        cluster.create_all(pod(f"member-{index}", app="gang", annotations=gang(4)) for index in range(4))
        cluster.wait_count(4, is_terminating, cluster.placeholders)

    def advance(self):
        """Lets one placeholder go, and returns when a later pod is bound, with the others still in their places."""
        self.cluster.unpin(self.placeholders.pop())
        later = self.cluster.create(pod("later", cpu=0, metadata={"namespace": self.cluster.new_namespace()}))
        self.cluster.wait(later, node_of)

    def finish(self):
        for each in self.placeholders:
            self.cluster.unpin(each)
        self.cluster.wait_count(5, is_running, self.cluster.pods)
        self.cluster.wait_no_placeholders()
        assert len(self.cluster.placeholders_ever()) == 4
        assert self.cluster.most_pods_on_a_node() == 2


@pytest.mark.parametrize("end, signal, limit", [(Troupe.kill, "SIGKILL", 20), (Troupe.stop, "SIGTERM", 3)])
def test_the_standby_takes_over_in_mid_swap(cluster, replicas, end, signal, limit):
    leader, standby = elect(replicas)
    swap = Swap(cluster)
    lists = requests_served(cluster, 'resource="nodes"', 'verb="LIST"')

    began = time.monotonic()
    end(leader)
    swap.advance()
    took = time.monotonic() - began
    print(f"the standby bound a pod {took:.2f} s after {signal}")
    assert took < limit
    assert requests_served(cluster, 'resource="nodes"', 'verb="LIST"') > lists, "it must not trust its watches"
    swap.finish()
    standby.wait_cpu_in_use("root", 5000)
    assert "\ntroupe_leader 1\n" in standby.ask("/ws/v1/metrics")[1]


def test_a_leader_that_was_frozen_past_its_lease_writes_nothing(cluster, replicas, lease):
    def writes():
        kinds = ('subresource="binding"', 'group="events.k8s.io"')
        return [requests_served(cluster, kind, 'verb="POST"') for kind in kinds], cluster.api.get(lease)

    # At this rate the leader still has binds and events in its queue when it freezes.
    [queues] = example("queues.yaml")
    cluster.api.patch(queues, {"data": {"kubernetes.qps": "10", "kubernetes.burst": "1"}})
    leader, standby = elect(replicas, *SHORT_LEASE)
    swap = Swap(cluster)
    space = {"namespace": cluster.new_namespace()}
    backlog = cluster.create_all(pod(f"small-{index}", cpu=0, metadata=space) for index in range(20))
    until(lambda: any(map(node_of, cluster.api.list("Pod", space["namespace"]))), "the binds to begin")

    with leader.paused():
        swap.advance()
        swap.finish()
        for each in backlog:
            cluster.wait(each, is_running)
        standby.stop()
        bait = cluster.create(pod("bait", cpu=0))
        before = writes()
    assert leader.exit_status() == 1
    assert "has lost the Lease, and stops: it was not renewed within 3s" in leader.log()
    assert writes() == before
    assert not node_of(cluster.api.get(bait))


def test_a_standby_answers_for_the_leader_and_follows_the_configuration(cluster, replicas, lease):
    leader, standby = elect(replicas)
    cluster.create(node("n1"))
    cluster.run(pod("first"))
    assert cluster.api.get(lease)["spec"]["holderIdentity"] == leader.identity() != standby.identity()
    assert leader.identity().startswith(socket.gethostname() + "_")
    status, body = standby.ask("/leaderz")
    assert status == 503
    assert json.loads(body)["message"] == f"this replica is a standby; the leader is {leader.identity()}"
    for path in ("/ws/v1/partitions", "/troupe/v1/partition/default/nodes", "/troupe/v1/partition/nothing/nodes"):
        assert standby.ask(path) == leader.ask(path)
    command = subprocess.run([os.environ["TROUPE"], "nodes", "--server", f"127.0.0.1:{standby.ports['http']}"],
                             capture_output=True, text=True, timeout=60)
    assert "n1" in command.stdout
    assert standby.ask("/healthz")[0] == 200
    metrics = standby.ask("/ws/v1/metrics")[1]
    assert "\ntroupe_leader 0\n" in metrics and "yunikorn_queue_resource" not in metrics

    [queues] = example("queues.yaml")
    cluster.api.patch(queues, {"data": {"queues.yaml": "partitions: [{queues: [{name: novel, submitacl: '*'}]}]"}})
    until(lambda: "novel" in standby.ask("/ws/v1/config")[1], "the standby to load the new queues")
    standby.stop()
    assert cluster.api.get(lease)["spec"]["holderIdentity"] == leader.identity()


def test_a_standby_stops_waiting_for_a_frozen_leader(replicas):
    leader, standby = elect(replicas, *SHORT_LEASE)
    with leader.paused():
        assert standby.ask("/ws/v1/partitions")[0] in (200, 503)
        until(lambda: standby.ask("/ws/v1/partitions")[0] == 200, "the standby to take over")
    assert leader.exit_status() == 1


def test_a_leader_restores_a_deleted_lease_and_yields_one_that_is_given_away(cluster, replicas, lease):
    leader, standby = elect(replicas, *SHORT_LEASE)
    cluster.api.delete(cluster.api.get(lease))
    assert until(lambda: cluster.api.get(lease), "a new Lease")["spec"]["holderIdentity"] == leader.identity()
    assert leader.leads() and not standby.leads()

    cluster.api.patch(lease, {"metadata": {"labels": {"kept": "yes"}},
                              "spec": {"holderIdentity": "other", "leaseDurationSeconds": 1}})
    assert leader.exit_status() == 1
    assert "it has passed to other" in leader.log()
    until(standby.leads, "the standby to lead")
    assert cluster.api.get(lease)["metadata"]["labels"] == {"kept": "yes"}


def test_a_missing_right_is_named(replicas):
    replica = replicas[0].join("--lease-name", "not-granted")
    until(lambda: re.search(r"cannot get the Lease troupe/not-granted: HTTP 403.*needs the right", replica.log()),
          "the complaint")
    assert "it knows of no leader" in replica.ask("/leaderz")[1]
