"""Who may read the API and who may name a user, under the chart's default values with a second scheduler name.

These tests have a control plane of their own, whose controllers log in with their own accounts as on a real cluster.
"""
import contextlib
import json

import pytest
import urllib3

from api import Refused, collection_path, object_path
from chart import POD_IP, Account, Release
from cluster import Cluster
from control_plane import ControlPlane
from kubelet import Kubelet
from manifests import Y, container, gang, is_running, manifest, name_of, node, pod, uid_of
from processes import DEADLINE, until
from webhook import Webhook

USER, LABEL = Y + "user.info", Y + "username"
RECORD = "troupe/admission"
BOB = json.dumps({"user": "bob", "groups": ["ml"]})
FORGERIES = [{"annotations": {USER: BOB}}, {"labels": {LABEL: "bob"}}]
WORKLOADS = ["Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job", "CronJob"]
QUEUES = "/ws/v1/partition/default/queues"


@pytest.fixture(scope="module")
def plane():
    with ControlPlane() as running:
        running.start_controllers("job,deployment,replicaset,statefulset,garbagecollector",
                                  "--use-service-account-credentials")
        yield running


@pytest.fixture(scope="module")
def kubelet(plane):
    running = Kubelet(plane.api)
    yield running
    running.stop()


@pytest.fixture(scope="module")
def release(plane):
    return Release(plane, {"schedulerName": ["yunikorn", "second"]})


@pytest.fixture(scope="module")
def account(release):
    return Account(release, "troupe")


@pytest.fixture(scope="module")
def webhook(plane, release, tmp_path_factory):
    running = Webhook(release, tmp_path_factory.mktemp("webhook"))
    until(lambda: user_of(trial(plane.api, "default", pod("trial"))), "the registration to count")
    yield running
    running.stop()


@pytest.fixture
def cluster(plane, kubelet, webhook):
    used = Cluster(plane.api, kubelet)
    yield used
    used.clean()


@pytest.fixture
def ann(cluster):
    """A user who has every right, but whom the webhook does not trust."""
    return cluster.as_user("ann", "system:masters")


@pytest.fixture
def stop_webhook(webhook):
    yield webhook.stop
    webhook.stop()
    webhook.start()


@pytest.fixture(params=["up", "down"])
def outage(request, stop_webhook):
    """Call it to stop the webhook, in one of the test's two runs. It returns how a refusal then reads."""
    def begin():
        if request.param == "up":
            return "denied the request"
        stop_webhook()
        return "failed calling webhook"
    return begin


def trial(api, namespace, item):
    """What a dry run would store."""
    return api.request("POST", collection_path(item["kind"], namespace, dryRun="All"), item)


def stamp_of(item):
    return json.loads(item["metadata"].get("annotations", {}).get(USER, "{}"))


def user_of(item):
    return stamp_of(item).get("user")


def workload(kind, scheduler="yunikorn", labels=None, annotations=None):
    own = {"owner": kind.lower()}
    spec = {"template": {
        "metadata": {"labels": own | (labels or {}), "annotations": annotations or {}},
        "spec": {"schedulerName": scheduler, "containers": [container(requests={"cpu": "1"})],
                 "restartPolicy": "Never" if kind.endswith("Job") else "Always"}}}
    if kind == "CronJob":
        spec = {"schedule": "@yearly", "jobTemplate": {"spec": spec}}
    elif kind != "Job":
        spec["selector"] = own if kind == "ReplicationController" else {"matchLabels": own}
    return manifest(kind, kind.lower(), spec=spec)


def test_only_a_reader_reads_the_api(cluster, release, troupe, tmp_path):
    def token_of(name):
        made = cluster.create(manifest("ServiceAccount", name))
        return cluster.api.request("POST", object_path(made, "token"), {"spec": {}})["status"]["token"]

    reader, stranger = token_of("reader"), token_of("stranger")
    release.upgrade(api={"readers": [{"kind": "ServiceAccount", "name": "reader", "namespace": cluster.namespace}]})
    as_reader = cluster.api.acting_as(f"system:serviceaccount:{cluster.namespace}:reader", "system:serviceaccounts")
    authority = manifest("ConfigMap", "troupe-api-authority", {"namespace": "troupe"})
    published = until(lambda: as_reader.request("GET", object_path(authority), tolerate=[403]), "the role to count")
    with pytest.raises(Refused, match="403"):
        as_reader.get(release.get("Secret", "troupe-api"))
    (tmp_path / "ca.crt").write_text(published["data"]["ca.crt"])
    secure = urllib3.HTTPSConnectionPool(POD_IP, troupe.ports["https"], ca_certs=str(tmp_path / "ca.crt"),
                                         assert_hostname="troupe.troupe.svc", retries=False, timeout=DEADLINE)
    plain = urllib3.HTTPConnectionPool(POD_IP, troupe.ports["http"], retries=False, timeout=DEADLINE)

    def status(pool, path, token=None, method="GET", body=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return pool.request(method, path, body=body, headers=headers).status

    for path in (QUEUES, "/ws/v1/config", "/troupe/v1/partition/default/queues"):
        assert [status(secure, path, token) for token in (None, "made-up", stranger, reader)] == [401, 401, 403, 200]
        assert {status(plain, path, token) for token in (None, reader)} <= {401, 403, 404}
        assert troupe.page(path), "a forwarded port needs no token"
    assert [status(secure, "/ws/v1/validate-conf", token, "POST", "{}") for token in (stranger, reader)] == [403, 200]
    assert {status(plain, path) for path in ("/healthz", "/readyz", "/leaderz", "/ws/v1/metrics", "/")} == {200}


def test_a_pod_cannot_claim_another_user(cluster, ann, outage):
    refusal = outage()
    honest = '"user": "ann", "groups": ["system:masters", "system:authenticated"]'
    stamps = ['{"user": "ann", "groups": ["ml"]}',
              *(f'{{{honest}, "{key}": "bob"}}' for key in ("user", "USER", r"\u0075ser"))]
    for forgery in [*FORGERIES, *({"annotations": {USER: stamp}} for stamp in stamps),
                    {"labels": {"app": "yunikorn"}, "annotations": {USER: BOB}}]:
        for namespace in (cluster.namespace, "kube-system", "troupe"):
            with pytest.raises(Refused, match=refusal):
                trial(ann.api, namespace, pod("forged", **forgery))


def test_every_scheduler_name_is_stamped_and_guarded(cluster, ann, outage):
    assert user_of(trial(ann.api, cluster.namespace, pod("own", schedulerName="second"))) == "ann"
    assert user_of(trial(ann.api, cluster.namespace, workload("Job", "second"))["spec"]["template"]) == "ann"
    refusal = outage()
    for forgery in FORGERIES:
        with pytest.raises(Refused, match=refusal):
            trial(ann.api, cluster.namespace, pod("forged", schedulerName="second", **forgery))


def test_the_user_of_a_pod_cannot_be_changed(cluster, ann, outage):
    own = ann.create(pod("own"))
    refusal = outage()
    for change in [*FORGERIES, {"annotations": {USER: None}}]:
        for subresource in (None, "status"):
            with pytest.raises(Refused, match=refusal):
                ann.api.patch(own, {"metadata": change}, subresource)
    for forgery in FORGERIES:
        for path in (object_path(own, "binding"), f"/api/v1/namespaces/{cluster.namespace}/bindings"):
            with pytest.raises(Refused, match=refusal):
                ann.api.request("POST", path, manifest("Binding", "own", forgery, target={"name": "one"}))
    assert user_of(ann.api.patch(own, {"metadata": {"labels": {"other": "change"}}})) == "ann"


def test_only_the_scheduler_writes_an_admission_record(cluster, ann, unstarted, outage):
    def record_on(item):
        return cluster.api.get(item)["metadata"]["annotations"].get(RECORD)

    def attempt(write):
        """The webhook undoes the write. While it is down, the write is refused."""
        with pytest.raises(Refused, match="failed calling webhook") if is_down else contextlib.nullcontext():
            write()

    own, waiting = ann.create(pod("own", app="own")), ann.create(pod("waiting", app="own", cpu=9))
    is_down = outage() == "failed calling webhook"
    cluster.create(node("one"))
    unstarted.start()
    record = record_on(cluster.wait(own, is_running))
    assert json.loads(record)["originator"]["user"] == "ann"

    for value in (record.replace("ann", "bob"), None):
        for subresource in (None, "status"):
            attempt(lambda: ann.api.patch(own, {"metadata": {"annotations": {RECORD: value}}}, subresource))
    forgery = {"annotations": {RECORD: record.replace(uid_of(own), uid_of(waiting))}}
    attempt(lambda: ann.api.patch(waiting, {"metadata": forgery}))
    attempt(lambda: ann.api.request("POST", object_path(waiting, "binding"),
                                    manifest("Binding", "waiting", forgery, target={"name": "none"})))
    assert (record_on(own), record_on(waiting)) == (record, None)

    ann.api.patch(own, {"metadata": {"annotations": {"other": "change"}}})
    restored = ann.create(pod("restored", app="restored", annotations={RECORD: record}, metadata={"uid": uid_of(own)}))
    assert uid_of(restored) != uid_of(own)
    assert json.loads(record_on(cluster.wait(restored, is_running)))["application"] == "restored"
    foreign = ann.create(pod("foreign", schedulerName="second-troupe"))
    theirs = {"annotations": {RECORD: record.replace("yunikorn", "second-troupe")}}
    ann.api.request("POST", object_path(foreign, "binding"),
                    manifest("Binding", "foreign", theirs, target={"name": "none"}))
    assert record_on(foreign) == theirs["annotations"][RECORD]
    ann.api.patch(foreign, {"metadata": {"annotations": {RECORD: "any"}}})


def test_a_template_cannot_claim_another_user_whichever_scheduler_it_names(cluster, ann, outage):
    refusal = outage()
    for forgery in FORGERIES:
        for kind in WORKLOADS:
            for scheduler in ("yunikorn", "default-scheduler"):
                with pytest.raises(Refused, match=refusal):
                    trial(ann.api, cluster.namespace, workload(kind, scheduler, **forgery))
        with pytest.raises(Refused, match=refusal):
            trial(ann.api, cluster.namespace, manifest("ControllerRevision", "forged", revision=1,
                                                       data={"spec": {"template": {"Metadata": forgery}}}))


def test_whoever_changes_anothers_template_cannot_keep_their_name(cluster, ann, stop_webhook):
    bob = cluster.as_user("bob", "system:masters")
    rewrite = {"spec": {"template": {"spec": {"containers": [container("other")]}}}}
    first, second = (bob.create(workload(kind)) for kind in ("Deployment", "StatefulSet"))
    assert user_of(ann.api.patch(first, rewrite)["spec"]["template"]) == "ann"
    stop_webhook()
    for change in (rewrite, {"spec": {"template": {"metadata": {"annotations": None}}}}):
        with pytest.raises(Refused, match="failed calling webhook"):
            ann.api.patch(second, change)
    assert user_of(ann.api.patch(second, {"spec": {"replicas": 0}})["spec"]["template"]) == "bob"


def test_pods_of_kube_scheduler_are_neither_blocked_nor_changed(cluster, ann, outage):
    outage()
    for index, metadata in enumerate([{}, *FORGERIES]):
        foreign = ann.create(pod(f"foreign-{index}", schedulerName="default-scheduler", **metadata))
        assert foreign["spec"]["schedulerName"] == "default-scheduler"
        assert foreign["metadata"].get("annotations") == metadata.get("annotations")
        ann.api.patch(foreign, {"metadata": {"annotations": {USER: "any"}}})
        ann.api.request("POST", object_path(foreign, "binding"),
                        manifest("Binding", name_of(foreign), target={"name": "one"}))
    for kind in WORKLOADS:
        assert USER not in json.dumps(trial(ann.api, cluster.namespace, workload(kind, "default-scheduler")))
    # The API server refuses a request if a condition fails on it, or costs too much.
    for data in ({"a": [None, 1.5, {}]}, {"a": "x" * 1_400_000}):
        trial(ann.api, cluster.namespace, manifest("ControllerRevision", "other", revision=1, data=data))


def test_the_charts_own_pods_are_made_while_the_webhook_is_down(plane, release, stop_webhook):
    def own_pods():
        return {name_of(each): each for each in plane.api.list("Pod", "troupe")}

    stop_webhook()
    old = until(lambda: len(found := own_pods()) == 4 and found, "the pods of both Deployments")
    for each in old.values():
        plane.api.delete(each)
    until(lambda: len(own_pods().keys() - old.keys()) == 4, "their replacements")


def test_work_is_charged_to_its_creator(cluster, ann, unstarted):
    unstarted.start()
    cluster.create(node("one", cpu=8))
    ann.create(pod("bare", app="bare"))
    ann.create(pod("by-label", app="by-label", labels={LABEL: "ann"}))
    stated = ann.create(pod("stated", app="stated", annotations={USER: '{"user": "ann"}'}))
    assert set(stamp_of(stated)["groups"]) == {"system:masters", "system:authenticated"}
    kinds = ("Job", "Deployment", "StatefulSet")
    for kind in kinds:
        ann.create(workload(kind, labels={Y + "app-id": kind}))
    for name in ("bare", "by-label", "stated", *kinds):
        assert unstarted.wait_application(name, "Running")["user"] == "ann"


def test_controllers_placeholders_and_pods_without_a_claim_go_on_while_the_webhook_is_down(cluster, ann, unstarted,
                                                                                           stop_webhook):
    cluster.create(node("one"))
    job = workload("Job", labels={Y + "app-id": "gang"}, annotations=gang(2))
    job = ann.create(job | {"spec": job["spec"] | {"suspend": True, "parallelism": 2}})
    stop_webhook()
    unstarted.start()
    ann.api.patch(job, {"spec": {"suspend": False}})
    cluster.wait_count(2, is_running, cluster.pods)
    assert [user_of(each) for each in cluster.placeholders_ever()] == ["ann", "ann"]
    ann.create(pod("bare", app="bare"))
    assert [unstarted.wait_application(name, "Running")["user"] for name in ("gang", "bare")] == ["ann", "nobody"]


def test_a_task_group_cannot_give_its_placeholders_another_user(cluster, ann, unstarted, stop_webhook):
    stop_webhook()
    unstarted.start()
    ann.create(pod("first", app="gang", annotations=gang(1, labels={LABEL: "bob"}, annotations={USER: BOB})))
    [placeholder] = until(cluster.placeholders, "the placeholder")
    assert LABEL not in placeholder["metadata"]["labels"] and not user_of(placeholder)


@pytest.mark.parametrize("key, value", [("externalUsers", "^ann$"), ("externalGroups", "^system:masters$"),
                                        ("systemUsers", "^ann$"), ("bypassAuth", "true")])
def test_the_settings_say_who_may_act_for_others(cluster, ann, key, value):
    def is_allowed(forgery):
        return not ann.api.objection(collection_path("Pod", cluster.namespace), pod("for-bob", **forgery))

    settings = cluster.create(manifest("ConfigMap", "yunikorn-configs", {"namespace": "troupe"},
                                       data={f"admissionController.accessControl.{key}": value}))
    until(lambda: all(map(is_allowed, FORGERIES)), "ann to be trusted")
    cluster.remove(settings)
    until(lambda: not any(map(is_allowed, FORGERIES)), "ann to be no longer trusted")
