"""The guide's gangs of four pods: each waits whole while a node is lacking, and then starts as one application."""
import pytest

from manifests import example, is_running, is_unschedulable, node, node_of
from operators import run_job_set, run_leader_worker_set, run_pytorch_job, run_ray_cluster

# The shared release knows only one scheduler name, so its webhook would give that to Volcano's pods.
pytestmark = pytest.mark.no_webhook


def workload(name):
    [item] = example(f"operators/{name}.yaml")
    return item


@pytest.fixture
def starts_whole(cluster, unstarted):
    cluster.create_all(example("queues.yaml"))
    unstarted.start("--scheduler-name", "yunikorn", "--scheduler-name", "volcano")

    def check(application, nodes=4, cpu=2, marked=cluster.pods, marks=4):
        machines = [node(f"n{index}", cpu, resources={"nvidia.com/gpu": "8"}) for index in range(nodes)]
        cluster.create_all(machines[1:])
        cluster.wait_count(4, bool, cluster.pods)
        cluster.settle()
        cluster.wait_count(marks, is_unschedulable, marked)
        assert not any(map(node_of, cluster.pods()))
        cluster.create(machines[0])
        cluster.wait_count(4, is_running, cluster.pods)
        found = unstarted.wait_application(application, "Running")
        assert (found["queueName"], len(found["allocations"])) == ("root.batch", 4)
        assert bool(cluster.placeholders_ever()) == (marked == cluster.placeholders)
    return check


def test_a_plain_job(cluster, starts_whole):
    cluster.create_all(example("min-members.yaml"))
    starts_whole("train", cpu=1)


def test_the_training_operator_with_scheduler_plugins(cluster, starts_whole, plugins):
    plugins.install()
    run_pytorch_job(cluster, workload("pytorchjob"), plugins, "yunikorn")
    starts_whole("train")


def test_the_training_operator_with_volcano(cluster, starts_whole, volcano):
    volcano.install()
    run_pytorch_job(cluster, workload("pytorchjob-volcano"), volcano, "volcano")
    starts_whole("train")
    volcano.wait_status("train", phase="Running", running=4)


def test_a_job_set(cluster, starts_whole):
    run_job_set(cluster, workload("jobset"))
    starts_whole("train")


def test_a_leader_worker_set(cluster, starts_whole):
    run_leader_worker_set(cluster, workload("leaderworkerset"))
    starts_whole("serve-0")


def test_kuberay_with_task_groups(cluster, starts_whole):
    run_ray_cluster(cluster, workload("raycluster"))
    starts_whole("tune", nodes=3, marked=cluster.placeholders, marks=1)


def test_kuberay_with_volcano(cluster, starts_whole, volcano):
    volcano.install()
    run_ray_cluster(cluster, workload("raycluster-volcano"), volcano)
    starts_whole("ray-tune-pg", nodes=3)
