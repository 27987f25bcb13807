"""`troupe hold`, `release`, `promote` and `cancel`, by callers whom RBAC limits."""
import os
import subprocess

import pytest

from api import object_path
from manifests import condition, example, is_running, manifest, name_of, node, node_of, pod
from processes import DEADLINE, until

MEMBER_RULES = [{"apiGroups": ["", "batch"], "resources": ["pods", "jobs", "cronjobs", "configmaps"], "verbs": ["*"]}]


class Caller:
    """A service account that runs the commands with a kubeconfig of its own."""

    def __init__(self, plane, cluster, name):
        self._cluster = cluster
        account = cluster.create(manifest("ServiceAccount", name))
        token = cluster.api.request("POST", object_path(account, "token"), {"spec": {}})["status"]["token"]
        self._kubeconfig = plane.write_kubeconfig(name, token)
        self._subject = {"kind": "ServiceAccount", "name": name, "namespace": cluster.namespace}
        self.name = f"system:serviceaccount:{cluster.namespace}:{name}"

    def bind(self, kind, role, **metadata):
        self._cluster.create(manifest(f"{kind}Binding", f"{self._subject['name']}-{self._cluster.namespace}", metadata,
                                      subjects=[self._subject], roleRef={"kind": kind, "name": role}))

    def run(self, *words, scheduler="troupe"):
        return subprocess.run([os.environ["TROUPE"], *words, "--kubeconfig", self._kubeconfig, "-n",
                               self._cluster.namespace, "--scheduler-namespace", scheduler],
                              capture_output=True, text=True, timeout=DEADLINE, check=False)

    def does(self, *words):
        done = self.run(*words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def is_refused(self, *words, **options):
        done = self.run(*words, **options)
        assert done.returncode == 1, done.stdout
        return done.stderr

    def wait_until_known(self):
        until(lambda: "has no application" in self.is_refused("hold", "nothing"), "RBAC to know the binding")


@pytest.fixture
def operator(plane, cluster, troupe):
    caller = Caller(plane, cluster, "olga")
    caller.bind("Role", "troupe-operator", namespace="troupe")
    caller.bind("ClusterRole", "troupe-operator")
    caller.wait_until_known()
    return caller


@pytest.fixture
def member(plane, cluster, troupe):
    caller = Caller(plane, cluster, "tim")
    cluster.create(manifest("Role", "member", rules=MEMBER_RULES))
    caller.bind("Role", "member")
    caller.wait_until_known()
    return caller


def job(name, app, pods=1, **metadata):
    template = pod("", app=app, queue="root.batch", restartPolicy="Never")
    return manifest("Job", name, metadata, spec={"parallelism": pods, "completions": pods, "template": {
        "metadata": {"labels": template["metadata"]["labels"]}, "spec": template["spec"]}})


def owned_by(item):
    return {"ownerReferences": [{"apiVersion": item["apiVersion"], "kind": item["kind"], "name": name_of(item),
                                 "uid": item["metadata"]["uid"], "controller": True}]}


def wait_held_by(cluster, item, caller):
    def is_held(each):
        return f"held by {caller.name}" in condition(each, "PodScheduled").get("message", "")
    assert condition(cluster.wait(item, is_held), "PodScheduled")["reason"] == "SchedulingSkipped"


def test_only_an_operator_promotes_or_lifts_an_operators_hold(cluster, troupe, operator, member):
    held, own, older, newer = (cluster.create(pod(name, app=name, queue="root.batch"))
                               for name in ("held", "own", "older", "newer"))
    operator.does("hold", "held")
    member.does("hold", "pod/own")
    assert "An operator needs" in member.is_refused("promote", "older")
    assert "No scheduler has created" in member.is_refused("promote", "older", scheduler=cluster.namespace)
    assert "can only lift" in member.is_refused("release", "held")
    assert operator.does("promote", "newer") == "newer is promoted.\n"
    troupe.kill()
    cluster.create(node("n1", cpu=1))
    troupe.start()
    cluster.wait(newer, is_running)
    wait_held_by(cluster, held, operator)
    wait_held_by(cluster, own, member)
    assert troupe.get("application/held/why", "/troupe/v1")["acts"][0]["by"] == operator.name

    cluster.create(node("n2"))
    cluster.wait(older, is_running)
    assert not node_of(cluster.api.get(held))
    assert operator.does("release", "held") == "held is released.\n"
    member.does("release", "own")
    cluster.wait_count(4, is_running, cluster.pods)


def test_release_says_that_the_queue_still_holds_the_application(cluster, troupe, operator, member):
    queues = "partitions: [{queues: [{name: batch, submitacl: '*', properties: {queue.held: true}}]}]"
    cluster.api.patch(example("queues.yaml")[0], {"data": {"queues.yaml": queues}})
    waiting = cluster.create(pod("train", app="train", queue="root.batch"))
    still_held = ("train has no hold of its own now, but is still held: "
                  "the queue root.batch has the property queue.held.\n")
    for caller in (operator, member):
        caller.does("hold", "train")
        wait_held_by(cluster, waiting, caller)
        assert caller.does("release", "train") == still_held
    assert operator.does("release", "train") == still_held


def test_why_explains_the_successor_of_a_cancelled_run(cluster, troupe, operator):
    def why(name):
        return subprocess.run([os.environ["TROUPE"], "why", name, "--server", f"127.0.0.1:{troupe.ports['http']}"],
                              capture_output=True, text=True, timeout=DEADLINE, check=True).stdout

    cluster.create(node("n1"))
    old = cluster.run(pod("old", app="train", queue="root.batch"))
    cluster.kubelet.hold(old)
    operator.does("cancel", "train")
    cluster.run(pod("new", app="train", queue="root.batch"))
    assert why("train").startswith(f"train@{cluster.namespace} is running")
    cluster.kubelet.release(old)
    until(lambda: troupe.get("application/train/run", "/troupe/v1")["outcome"] == "cancelled", "the run to end")
    assert why("train").startswith(f"train@{cluster.namespace} is running")


def test_cancel_ends_a_job_for_good_and_the_history_says_by_whom(cluster, troupe, operator, member):
    cluster.create(node("n1", cpu=1))
    nightly = cluster.create(manifest("CronJob", "nightly", spec={
        "schedule": "0 0 1 1 *", "jobTemplate": {"spec": job("", "train")["spec"]}}))
    for name, caller in (("train", operator), ("tune", member)):
        created = cluster.create(job(name, name, pods=2, **owned_by(nightly)))
        cluster.wait_count(2, bool, cluster.pods)
        troupe.wait_application(name, "Running")
        assert caller.does("cancel", name, "--dry-run") == f"job/{name} would be deleted.\n"
        assert cluster.api.get(created)
        caller.does("cancel", name)
        assert not cluster.api.get(created)
        until(lambda: not cluster.pods(), "the pods to go")
        until(lambda name=name: troupe.get(f"application/{name}/run", "/troupe/v1")["outcome"] == "cancelled",
              "the run to end")
        assert caller.name in troupe.get(f"application/{name}/run", "/troupe/v1")["cause"]
    assert cluster.api.get(nightly)


def test_cancel_deletes_no_more_than_was_meant(cluster, troupe, operator, member):
    for name in ("one", "two"):
        cluster.create(pod(name))
    assert "--all" in member.is_refused("cancel", f"yunikorn-{cluster.namespace}-autogen")
    assert member.does("cancel", "pod/one") == "pod/one is deleted.\n"
    assert list(map(name_of, cluster.pods())) == ["two"]

    boss = cluster.create(pod("boss", app="notebook"))
    cluster.create(pod("worker", app="query", metadata=owned_by(boss)))
    assert "would also end the pod boss" in member.is_refused("cancel", "query")

    platform = cluster.create(manifest("ConfigMap", "platform"))
    cluster.create(pod("part", app="part", metadata=owned_by(platform)))
    assert "configmap/platform would bring its pods back" in member.is_refused("cancel", "part")
    assert "Cannot read configmap/platform (HTTP 403" in operator.is_refused("cancel", "part", "--all")
    assert len(cluster.pods()) == 4
