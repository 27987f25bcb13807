"""One control plane serves all tests. Each has a namespace, nodes and a Troupe process of its own."""
import pytest

from chart import Account, Release
from cluster import Cluster
from control_plane import ControlPlane
from kubelet import Kubelet
from manifests import example, name_of, node_of
from pod_groups import PodGroups
from scheduler import Troupe
from webhook import Webhook


@pytest.fixture(scope="session")
def plane():
    with ControlPlane() as running:
        running.start_controllers()
        yield running


@pytest.fixture(scope="session")
def kubelet(plane):
    running = Kubelet(plane.api)
    yield running
    running.stop()


@pytest.fixture(scope="session")
def release(plane):
    # With Fail, no test can pass because the webhook was out of reach.
    return Release(plane, enabled=True, failurePolicy="Fail")


@pytest.fixture(scope="session")
def account(release):
    return Account(release, "troupe")


@pytest.fixture(scope="session")
def webhook(release, tmp_path_factory):
    running = Webhook(release, tmp_path_factory.mktemp("webhook"))
    yield running
    running.stop()


@pytest.fixture
def cluster(plane, kubelet, webhook, request):
    webhook.set_registered(not request.node.get_closest_marker("no_webhook"))
    used = Cluster(plane.api, kubelet)
    yield used
    used.clean()


@pytest.fixture
def unstarted(account, cluster, tmp_path):
    """A Troupe for the test to start, with no ConfigMap."""
    troupe = Troupe(account, tmp_path / "troupe.log")
    yield troupe
    troupe.stop()


@pytest.fixture
def troupe(unstarted, cluster):
    """A running Troupe, with the manual's queues."""
    cluster.create_all(example("queues.yaml"))
    unstarted.start()
    return unstarted


@pytest.fixture
def plugins(cluster):
    """The PodGroups of scheduler-plugins, for the test to install."""
    groups = PodGroups(cluster, "scheduling.x-k8s.io", "v1alpha1", {"status": {}})
    yield groups
    groups.uninstall()


@pytest.fixture
def volcano(cluster):
    """Volcano's PodGroups, for the test to install."""
    groups = PodGroups(cluster, "scheduling.volcano.sh", "v1beta1", {})
    yield groups
    groups.uninstall()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    fixtures = item.funcargs or {}
    if report.failed and "unstarted" in fixtures:
        report.sections.append(("Troupe's log", fixtures["unstarted"].log()[-20000:]))
        if "webhook" in fixtures:
            report.sections.append(("The webhook's log", fixtures["webhook"].log()[-3000:]))
        pods = list(fixtures["kubelet"].pods.values())[:20]
        report.sections.append(("Pods", "\n".join(f"{name_of(pod)} {node_of(pod)} {pod['status']}" for pod in pods)))
