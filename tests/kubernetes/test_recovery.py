"""Crashes of Troupe, and an API server that refuses, throttles or restarts."""
import json
import re

from api import collection_path, object_path
from manifests import (condition, example, gang, is_placeholder, is_running, is_terminating, is_unschedulable,
                       manifest, name_of, node, node_of, pod, uid_of)
from processes import until


def test_a_kill_in_mid_swap(cluster, troupe):
    cluster.create_all([node("n1", cpu=2), node("n2", cpu=2), node("n3", cpu=1)])
    cluster.run(pod("driver", app="gang", annotations=gang(4, member=False)))
    placeholders = cluster.wait_count(4, is_running, cluster.placeholders)
    for each in placeholders:
        cluster.pin(each)
    cluster.create_all(pod(f"member-{index}", app="gang", annotations=gang(4)) for index in range(4))
    cluster.wait_count(4, is_terminating, cluster.placeholders)

    troupe.kill()
    cluster.unpin(placeholders[0])
    troupe.start()
    cluster.settle()
    assert sum(bool(node_of(each)) for each in cluster.pods()) <= 2
    for each in placeholders[1:]:
        cluster.unpin(each)
    cluster.wait_count(5, is_running, cluster.pods)
    troupe.wait_cpu_in_use("root", 5000)
    assert not cluster.placeholders()
    assert len(cluster.placeholders_ever()) == 4
    assert cluster.most_pods_on_a_node() == 2


def test_a_kill_at_each_stage_of_a_gang(cluster, troupe):
    def seen(test):
        return any(test(each) for each in list(cluster.kubelet.pods.values()))

    cluster.create_all(node(f"n{index}") for index in range(5))
    cluster.create_all(pod(f"member-{index}", app="gang", annotations=gang(20)) for index in range(20))
    stages = [lambda each: is_placeholder(each) or node_of(each), node_of,
              lambda each: node_of(each) and not is_placeholder(each)]
    for stage in stages:
        until(lambda: seen(stage), "the next stage")
        troupe.kill()
        troupe.start()
    members = cluster.wait_count(20, is_running, cluster.pods)
    cluster.wait_no_placeholders()
    for each in members:
        cluster.kubelet.finish(each)
    troupe.wait_application("gang", "Completed")
    assert cluster.most_pods_on_a_node() == 4


def test_a_restart_keeps_the_queue_and_user_of_a_job_whose_first_pod_and_queue_are_gone(cluster, troupe):
    def configure(queue):
        cluster.api.patch(example("queues.yaml")[0], {"data": {"queues.yaml": f"partitions: [{{queues: [{queue}]}}]"}})

    troupe.kill()
    configure("{name: old, submitacl: ann, resources: {max: {cpu: 2}}}")
    troupe.start()
    cluster.create(node("n1", cpu=8))
    driver = cluster.as_user("ann", "system:masters").run(pod("driver", app="job", queue="root.old"))
    first = cluster.run(pod("executor", app="job"))
    assert json.loads(first["metadata"]["annotations"]["troupe/admission"])["pod"] == uid_of(first)
    cluster.remove(driver)

    troupe.kill()
    configure("{name: default, submitacl: '*'}")
    cluster.create_all(pod(f"later-{index}", app="job") for index in range(4))
    troupe.start()
    job = troupe.wait_application("job", "Running")
    assert (job["queueName"], job["user"]) == ("root.old", "ann")
    cluster.wait_count(3, lambda each: condition(each, "PodScheduled").get("reason") == "SchedulingSkipped",
                       cluster.pods)
    cluster.kubelet.finish(first)
    cluster.wait_count(3, node_of, cluster.pods)
    assert cluster.most_pods_on_a_node() == 2


def test_a_restart_keeps_running_pods_without_a_record_whose_queue_is_gone(cluster, troupe):
    cluster.create(node("n1", cpu=3))
    cluster.create(pod("a-oldest", cpu=0, app="old", queue="root.batch", nodeSelector={"no": "node"}))
    running = cluster.run(pod("b-running", cpu=2, app="old", queue="root.batch", nodeName="n1"))
    done = cluster.run(pod("done", app="done", queue="root.batch"))

    troupe.kill()
    cluster.kubelet.finish(done)
    [queues] = example("queues.yaml")
    cluster.api.patch(queues, {"data": {"queues.yaml": "partitions: [{queues: [{name: new, submitacl: '*'}]}]"}})
    cluster.create_all(pod(f"new-{index}", app="new", queue="root.new") for index in range(2))
    troupe.start()
    assert troupe.wait_application("old", "Running")["queueName"] == "root.@recovery@"
    troupe.wait_cpu_in_use("root.new", 1000)
    assert is_running(cluster.api.get(running))

    cluster.kubelet.finish(running)
    troupe.wait_cpu_in_use("root.new", 2000)
    assert cluster.most_pods_on_a_node() == 2


def forbid(cluster, resource, expression, trial_path, trial):
    """Has the API server refuse to create what the expression is true of, until the result is deleted."""
    name = cluster.namespace
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": [resource]}
    cluster.create(manifest("ValidatingAdmissionPolicy", name, spec={
        "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": f"request.namespace != '{name}' || !({expression})", "message": "not today"}]}))
    binding = cluster.create(manifest("ValidatingAdmissionPolicyBinding", name,
                                      spec={"policyName": name, "validationActions": ["Deny"]}))
    until(lambda: "not today" in cluster.api.objection(trial_path, trial), "the policy to take effect")
    return binding


def test_a_failed_bind_frees_its_room_and_is_tried_again(cluster, unstarted):
    cluster.create(node("n1", cpu=1))
    denied = cluster.create(pod("denied", app="denied"))
    ban = forbid(cluster, "pods/binding", "request.name == 'denied'",
                 object_path(denied, "binding"), manifest("Binding", "denied", target={"name": "n1"}))
    unstarted.start()
    assert "not today" in cluster.wait_event(denied, "Warning", "PodBindFailure")["note"]
    cluster.settle()
    assert not is_unschedulable(cluster.api.get(denied))
    other = cluster.run(pod("other", app="other"))

    cluster.api.delete(ban)
    cluster.kubelet.finish(other)
    cluster.wait(denied, is_running)
    assert cluster.most_pods_on_a_node() == 1


def test_a_gang_whose_placeholder_is_refused_runs_without_any(cluster, troupe):
    cluster.create(node("n1"))
    labels = {"unwanted": "yes"}
    forbid(cluster, "pods", "has(object.metadata.labels) && 'unwanted' in object.metadata.labels",
           collection_path("Pod", cluster.namespace), pod("trial", labels=labels))
    member = cluster.run(pod("member", app="gang", annotations=gang(2, labels=labels)))
    cluster.wait_event(member, "Warning", "not today")


def test_binds_outlast_a_429(cluster, troupe):
    def refusals():
        pattern = r'^apiserver_flowcontrol_rejected_requests_total\{.*priority_level="narrow"'
        return re.search(pattern, cluster.api.request("GET", "/metrics"), re.MULTILINE)

    def is_in_force(schema):
        return condition(schema, "Dangling").get("status") == "False"

    cluster.create(manifest("PriorityLevelConfiguration", "narrow", spec={"type": "Limited", "limited": {
        "nominalConcurrencyShares": 0, "borrowingLimitPercent": 0, "limitResponse": {"type": "Reject"}}}))
    account = {"name": troupe.account.name, "namespace": troupe.account.namespace}
    writes = {"verbs": ["create", "patch"], "apiGroups": ["*"], "resources": ["*"], "namespaces": ["*"]}
    schema = cluster.wait(cluster.create(manifest("FlowSchema", "narrow", spec={
        "priorityLevelConfiguration": {"name": "narrow"}, "matchingPrecedence": 2,
        "rules": [{"subjects": [{"kind": "ServiceAccount", "serviceAccount": account}], "resourceRules": [writes]}]})),
        is_in_force)
    cluster.create_all(pod(f"pod-{index}") for index in range(40))
    cluster.create_all(node(f"n{index}", cpu=20) for index in range(2))
    until(refusals, "a request to be answered with 429")

    cluster.api.delete(schema)
    cluster.wait_count(40, is_running, cluster.pods)
    assert cluster.most_pods_on_a_node() == 20


def test_an_api_server_restart(cluster, troupe, plane):
    cluster.create(node("n1", cpu=3))
    kept, deleted, replaced = (cluster.run(pod(name)) for name in ("kept", "deleted", "replaced"))
    burst = cluster.create_all(pod(f"burst-{index}") for index in range(41))
    cluster.create(node("n2", cpu=40))
    until(lambda: any(node_of(each) == "n2" for each in list(cluster.kubelet.pods.values())), "the binds to begin")

    # Only a server that Troupe never meets has the changes in its watch cache, so it must list again to learn of them.
    with troupe.paused():
        plane.api_server.kill()
        plane.start_api_server()
        cluster.remove(deleted)
        cluster.remove(replaced)
        successor = cluster.create(pod(name_of(replaced)))
        plane.api_server.kill()
    plane.start_api_server()
    running = cluster.wait_count(43, is_running, cluster.pods)
    assert set(map(uid_of, running)) == set(map(uid_of, (kept, successor, *burst)))
    assert sum(node_of(each) == "n1" for each in running) == 3
    cluster.create(node("n3", cpu=1))
    assert node_of(cluster.run(pod("later"))) == "n3"
    troupe.wait_cpu_in_use("root", 44000)
