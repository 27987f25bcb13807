"""The ldap group resolver, with a real slapd."""
import json
import signal

import pytest

from manifests import PROJECT, Y, condition, is_running, manifest, node, node_of, pod
from processes import Daemon, free_port
from test_chart import render

pytestmark = pytest.mark.no_webhook

PARTITION = {
    "name": "default",
    "usergroupresolver": {"type": "ldap"},
    "placementrules": [{"name": "fixed", "value": "ml", "filter": {"groups": ["ml"]}},
                       {"name": "fixed", "value": "rest"}],
    "queues": [{"name": "root", "submitacl": "*", "queues": [{"name": "ml"}, {"name": "rest"}]}],
}


@pytest.fixture
def slapd(tmp_path):
    log = tmp_path / "log"
    server = Daemon([PROJECT / "tests/runtime/ldap/slapd.sh", tmp_path, free_port(), free_port()], log)
    server.until(lambda: "slapd starting" in log.read_text(), "slapd to start")
    yield server.process
    server.kill()


def pod_of(name, **user):
    return pod(name, app=name, annotations={Y + "user.info": json.dumps({"user": name} | user)})


def waits_for_the_directory(waiting):
    return "cannot be looked up" in condition(waiting, "PodScheduled").get("message", "")


def test_groups_place_pods_and_a_silent_directory_holds_up_only_its_users(unstarted, cluster, slapd, tmp_path):
    troupe, flags = unstarted, ("--ldap-secret", tmp_path / "secret")
    cluster.create(node("n1", cpu=8))
    cluster.create(manifest("ConfigMap", "yunikorn-configs", {"namespace": troupe.account.namespace},
                            data={"queues.yaml": json.dumps({"partitions": [PARTITION]})}))
    troupe.start(*flags)
    cluster.run(pod_of("ann"))
    cluster.run(pod_of("bo"))
    troupe.wait_cpu_in_use("root.ml", 1000)

    slapd.send_signal(signal.SIGSTOP)
    late = cluster.create(pod_of("cy"))
    cluster.run(pod_of("di", groups=["web"]))
    cluster.wait(late, waits_for_the_directory)
    troupe.kill()
    troupe.start(*flags)
    assert troupe.wait_application("ann", "Running")["groups"] == ["ann", "ml", "Research, Europe"]
    troupe.wait_cpu_in_use("root.ml", 1000)
    assert not node_of(cluster.api.get(late))

    slapd.send_signal(signal.SIGCONT)
    cluster.wait(late, is_running)
    troupe.wait_cpu_in_use("root.ml", 2000)

    slapd.kill()
    slapd.wait()
    cluster.wait(cluster.create(pod_of("eve")), waits_for_the_directory)


def test_the_chart_mounts_the_secret_where_troupe_reads_it(plane):
    spec = render(plane, {"ldap": {"secret": "directory"}})["Deployment", "troupe"]["spec"]["template"]["spec"]
    assert {"name": "ldap", "secret": {"secretName": "directory"}} in spec["volumes"]
    assert {"name": "ldap", "mountPath": "/run/secrets/ldap", "readOnly": True} in spec["containers"][0]["volumeMounts"]
