"""The manual's examples, from creation to completion."""
import copy

from manifests import condition, example, is_running, is_unschedulable, name_of, node, node_of, pod


def is_complete(job):
    return condition(job, "Complete").get("status") == "True"


def test_a_job_runs_to_completed(cluster, troupe):
    cluster.create(node("n1"))
    [job] = cluster.create_all(example("job.yaml"))
    pods = cluster.wait_count(3, is_running, cluster.pods)
    assert troupe.wait_application("report", "Running")["queueName"] == "root.batch"
    troupe.wait_cpu_in_use("root.batch", 1500)

    for each in pods:
        cluster.kubelet.finish(each)
    cluster.wait(job, is_complete)
    troupe.wait_application("report", "Completed")
    troupe.wait_cpu_in_use("root.batch", 0)
    assert [each["status"]["phase"] for each in cluster.pods()] == ["Succeeded"] * 3
    for reason in ("Scheduling", "Scheduled", "PodBindSuccessful", "TaskCompleted"):
        assert cluster.wait_event(pods[0], "Normal", reason)["reportingController"] == "yunikorn"


def test_a_gang_gets_placeholders_swaps_them_and_leaves_none(cluster, troupe):
    cluster.create(node("n1", cpu=2))
    [job] = cluster.create_all(example("gang.yaml"))
    cluster.wait_count(2, is_running, cluster.placeholders)
    cluster.wait_count(2, is_unschedulable, cluster.placeholders)
    assert not any(map(node_of, cluster.pods()))

    cluster.create(node("n2", cpu=2))
    pods = cluster.wait_count(4, is_running, cluster.pods)
    assert not cluster.placeholders()
    for each in pods:
        cluster.kubelet.finish(each)
    cluster.wait(job, is_complete)
    troupe.wait_application("training", "Completed")
    assert len(cluster.placeholders_ever()) == 4
    assert cluster.most_pods_on_a_node() == 2


def test_a_job_deleted_while_only_placeholders_run_completes(cluster, troupe):
    cluster.create(node("n1", cpu=3))
    [job] = cluster.create_all(example("gang.yaml"))
    cluster.wait_count(3, is_running, cluster.placeholders)

    cluster.api.delete(job, propagationPolicy="Background")
    troupe.wait_application("training", "Completed")
    cluster.wait_no_placeholders()
    cluster.run(pod("next", cpu=3))


def test_spark_keeps_room_for_executors_and_gives_up_what_is_unused(cluster, troupe):
    cluster.create(node("n1", cpu=3))
    driver, executor = example("spark.yaml")
    driver = cluster.run(driver)
    cluster.wait_count(2, is_running, cluster.placeholders)
    rival = cluster.wait(cluster.create(pod("rival", cpu=2)), is_unschedulable)

    executor = cluster.run(executor)
    assert len(cluster.placeholders()) == 1
    cluster.kubelet.finish(executor)
    cluster.kubelet.finish(driver)
    troupe.wait_application(driver["metadata"]["labels"]["spark-app-selector"], "Completed")
    assert not cluster.placeholders()
    cluster.wait(rival, is_running)


def test_ray_starts_head_and_worker_together_and_scales_beyond_the_gang(cluster, troupe):
    cluster.create(node("plain"))
    head, worker = example("ray.yaml")
    cluster.create_all([head, worker])
    cluster.wait_count(1, is_running, cluster.placeholders)
    cluster.wait_count(1, is_unschedulable, cluster.placeholders)
    assert not any(map(node_of, cluster.pods()))

    cluster.create(node("gpu", labels={"pool": "gpu"}, resources={"nvidia.com/gpu": "2"},
                        taints=[{"key": "nvidia.com/gpu", "effect": "NoSchedule"}]))
    pods = cluster.wait_count(2, is_running, cluster.pods)
    assert {name_of(each): node_of(each) for each in pods} == {"tune-head": "plain", "tune-gpu-worker": "gpu"}
    another = copy.deepcopy(worker)
    another["metadata"]["name"] = "another"
    assert node_of(cluster.run(another)) == "gpu"
    assert len(cluster.placeholders_ever()) == 2
