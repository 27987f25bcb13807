"""What deploy/ holds. The other tests already run with the chart's accounts, arguments and webhook."""
import base64
import json
import os
import re
import subprocess

import pytest
import yaml

from api import collection_path
from chart import CHART, HelmFailed, helm
from manifests import PROJECT, example, manifest, name_of, node, pod
from processes import until
from scheduler import Troupe
from webhook import NAME as WEBHOOK, REGISTRATIONS

QUEUES = {"partitions": [{"name": "default", "queues": [{"name": "team", "resources": {"max": {"memory": 1 << 30}}}]}]}
OWN_SECRET = {"existingSecret": "mine"}


def with_webhook(**admission):
    return {"admission": {"enabled": True} | admission}


def render(plane, values):
    text = helm(plane, "template", "troupe", CHART, "--namespace", "troupe", values=values)
    return {(item["kind"], name_of(item)): item for item in yaml.safe_load_all(text) if item}


@pytest.mark.parametrize("values", [
    {},
    with_webhook(),
    with_webhook(certificate=OWN_SECRET | {"certManagerCertificate": "mine"}),
    {"queues": QUEUES, "settings": {"log.level": "WARN"}, "priorityClassName": "high", "nodeSelector": {"a": "b"},
     "tolerations": [{"operator": "Exists"}], "affinity": {"nodeAffinity": {}},
     "image": {"tag": "1", "pullSecrets": [{"name": "login"}]}, "scheduler": {"extraArgs": ["--work-stealing"]},
     "api": {"open": True, "readers": [{"kind": "Group", "name": "ops"}], "certificate": OWN_SECRET},
     "podSecurityContext": {"runAsUser": 1000},
     "ingress": {"enabled": True, "host": "troupe.example", "className": "nginx", "tlsSecret": "mine"}},
    {"admission": {"guardIdentity": False}},
], ids=["defaults", "routing", "cert-manager", "tuned", "no-webhook"])
@pytest.mark.no_webhook
def test_the_chart_lints_and_installs(plane, cluster, values):
    helm(plane, "lint", "--strict", CHART, values=values)
    where = ["other", "--namespace", cluster.namespace]
    helm(plane, "install", *where, CHART, values=values)
    try:
        assert {each["spec"]["replicas"] for each in cluster.api.list("Deployment", cluster.namespace)} == {2}
    finally:
        helm(plane, "uninstall", *where)


@pytest.mark.parametrize("values, cause", [
    ({"replicas": 3}, "replicas"),
    ({"ingress": {"enabled": True}}, "ingress.host"),
    ({"api": {"open": "false"}}, "open"),
    ({"schedulerName": "default-scheduler"}, "schedulerName"),
    ({"schedulerName": ["yunikorn", "default-scheduler"]}, "schedulerName"),
    ({"schedulerName": []}, "schedulerName"),
    ({"history": {"volume": {"enabled": True}}}, "needs scheduler.replicas: 1"),
    ({"scheduler": {"extraArgs": ["--history", "/tmp/history.db"]}}, "would split the history"),
    ({"history": {"databaseSecret": "db", "volume": {"existingClaim": "mine"}}}, "not both"),
    (with_webhook(failurePolicy="fail"), "failurePolicy"),
    (with_webhook(certificate=OWN_SECRET), "existingSecret"),
    (with_webhook(certificate={"authority": "text"}), "existingSecret"),
])
def test_bad_values_are_refused_by_name(plane, values, cause):
    with pytest.raises(HelmFailed, match=cause):
        render(plane, values)


@pytest.mark.no_webhook
def test_the_history_goes_to_a_database_or_to_one_replica_s_volume(plane, cluster):
    def scheduler(values):
        items = render(plane, values)
        for kind, name in items.keys() & {("Deployment", "troupe"), ("PersistentVolumeClaim", "troupe-history")}:
            trial = items[kind, name] | {"metadata": {"name": "trial"}}
            assert not cluster.api.objection(collection_path(kind, cluster.namespace), trial)
        spec = items["Deployment", "troupe"]["spec"]
        return spec, spec["template"]["spec"]["containers"][0], items

    _, container, _ = scheduler({"history": {"databaseSecret": "db"}})
    secret = {"secretKeyRef": {"name": "db", "key": "uri"}}
    assert container["env"][-1] == {"name": "TROUPE_HISTORY", "valueFrom": secret}

    spec, container, items = scheduler({"scheduler": {"replicas": 1}, "history": {"volume": {"enabled": True}}})
    assert "--history=/var/lib/troupe/history.db" in container["args"]
    assert spec["strategy"]["rollingUpdate"]["maxSurge"] == 0
    assert spec["template"]["spec"]["securityContext"]["fsGroup"] == 65532
    assert ("PersistentVolumeClaim", "troupe-history") in items


def test_the_webhook_is_found_through_its_service(plane):
    items = render(plane, with_webhook())
    files = {name: base64.b64decode(content) for name, content in items["Secret", WEBHOOK]["data"].items()}
    for kind in REGISTRATIONS:
        [(service, bundle)] = {(tuple(hook["clientConfig"]["service"][key] for key in ("name", "namespace")),
                                hook["clientConfig"]["caBundle"]) for hook in items[kind, WEBHOOK]["webhooks"]}
        assert [port["port"] for port in items["Service", service[0]]["spec"]["ports"]] == [443]
        authority = plane.folder / "chart-authority.pem"
        authority.write_bytes(base64.b64decode(bundle))
        subprocess.run(["openssl", "verify", "-CAfile", authority, "-purpose", "sslserver", "-verify_hostname",
                        ".".join([*service, "svc"])], input=files["tls.crt"], check=True)


def test_the_api_is_registered_only_with_an_authority(plane):
    def bundles(api):
        items = render(plane, {"api": api}).values()
        return [item["spec"]["caBundle"] for item in items if item["kind"] == "APIService"]
    assert bundles({"certificate": OWN_SECRET | {"authority": "PEM"}}) == [base64.b64encode(b"PEM").decode()]
    assert bundles({"certificate": OWN_SECRET}) == bundles({"register": False}) == []


def test_the_ingress_leads_to_the_port_that_needs_a_token(plane):
    values = {"api": {"open": True}, "ingress": {"enabled": True, "host": "troupe.example"}}
    [rule] = render(plane, values)["Ingress", "troupe"]["spec"]["rules"]
    [path] = rule["http"]["paths"]
    assert path["backend"]["service"] == {"name": "troupe", "port": {"name": "https"}}


def test_a_certificate_of_ones_own_is_mounted_and_trusted(plane):
    items = render(plane, with_webhook(certificate=OWN_SECRET | {"authority": "PEM"}))
    assert ("Secret", WEBHOOK) not in items
    assert items["Deployment", WEBHOOK]["spec"]["template"]["spec"]["volumes"][0]["secret"]["secretName"] == "mine"
    assert {base64.b64decode(items[kind, WEBHOOK]["webhooks"][0]["clientConfig"]["caBundle"])
            for kind in REGISTRATIONS} == {b"PEM"}


@pytest.mark.parametrize("values, name, addresses", [
    ({}, "troupe", {"--http=127.0.0.1:9080", "--probes=[$(POD_IP)]:9080", "--api=:9443"}),
    ({"api": {"open": True}}, "troupe", {"--http=:9080", "--api=:9443"}),
    ({}, WEBHOOK, {"--listen=:9089"}),
])
def test_ports_and_selectors_fit_the_pods(plane, values, name, addresses):
    items = render(plane, values)
    template = items["Deployment", name]["spec"]["template"]
    [container] = template["spec"]["containers"]
    ports = container["ports"]
    assert {argument for argument in container["args"] if re.search(r":\d+$", argument)} == addresses
    assert {int(address.rpartition(":")[2]) for address in addresses} == {port["containerPort"] for port in ports}
    service = items["Service", name]["spec"]
    assert [port["targetPort"] for port in service["ports"]] == [port["name"] for port in ports]
    assert {probe["httpGet"]["port"] for key, probe in container.items() if key.endswith("Probe")} == {ports[0]["name"]}
    budget = items["PodDisruptionBudget", name]["spec"]
    assert service["selector"] == budget["selector"]["matchLabels"] == template["metadata"]["labels"]


def test_its_own_pods_are_restricted_and_left_to_kube_scheduler(cluster, account, webhook):
    strict = cluster.new_namespace(labels={"pod-security.kubernetes.io/enforce": "restricted"})
    assert "PodSecurity" in cluster.api.objection(collection_path("Pod", strict), pod("lax"))
    for template in (account.template, webhook.account.template):
        own = {"apiVersion": "v1"} | manifest("Pod", "own", template["metadata"], spec=template["spec"])
        assert cluster.api.objection(collection_path("Pod", strict), own) == ""
        created = cluster.api.request("POST", collection_path("Pod", account.namespace, dryRun="All"), own)
        assert created["spec"]["schedulerName"] == "default-scheduler"
        assert created["spec"]["priority"] == 1000000000
        # OpenShift assigns these, and refuses a pod that has others.
        assert not {"runAsUser", "runAsGroup", "fsGroup"} & created["spec"]["securityContext"].keys()
    assert re.search(r"^USER [1-9]\d*:\d+$", (PROJECT / "deploy/Dockerfile").read_text(), re.MULTILINE)


@pytest.mark.parametrize("count, strategy", [(1, {"maxUnavailable": 0, "maxSurge": 1}),
                                             (2, {"maxUnavailable": 1, "maxSurge": 0})])
def test_an_upgrade_keeps_a_replica_and_needs_an_extra_pod_only_for_a_lone_one(plane, count, strategy):
    items = render(plane, {"scheduler": {"replicas": count}})
    assert items["Deployment", "troupe"]["spec"]["strategy"]["rollingUpdate"] == strategy


def test_aks_is_told_to_leave_the_webhooks_alone(plane):
    items = render(plane, {})
    assert {items[kind, WEBHOOK]["metadata"]["annotations"]["admissions.enforcer/disabled"]
            for kind in REGISTRATIONS} == {"true"}


def test_values_that_an_older_release_lacks_have_their_defaults(plane):
    def without_certificates(values):
        return re.sub(r"LS0tLS1[\w+/=]+|-----BEGIN.*?-----END", "", repr(render(plane, values)))

    # Helm drops a key that is set to null, which is how `--reuse-values` leaves the new ones.
    older = {"api": None, "podSecurityContext": None, "admission": {"guardIdentity": None}}
    assert without_certificates(older) == without_certificates({})


def test_the_example_account_is_the_charts(plane):
    items = render(plane, {"admission": {"guardIdentity": False}})
    granted = {key: item for key, item in items.items() if "Role" in key[0]}
    for fields in ("rules", "roleRef", "subjects"):
        assert {key: item.get(fields) for key, item in granted.items()} == {
            (item["kind"], name_of(item)): item.get(fields) for item in example("rbac.yaml") if "Role" in item["kind"]}


def test_the_image_has_the_programs_version(account):
    version = subprocess.check_output([os.environ["TROUPE"], "--version"], text=True).split()[1]
    assert account.container["image"] == f"troupe:{version}"


def test_an_upgrade_loads_queues_refuses_bad_ones_and_keeps_the_certificates(release, unstarted):
    def certificates():
        return [release.get("Secret", name)["data"] for name in (WEBHOOK, "troupe-api")]

    before = certificates()
    unstarted.start()
    try:
        release.upgrade(queues=QUEUES, settings={"service.placeholderRunAsUser": 1000000000})
        until(lambda: (unstarted.get("queue/root.team") or {}).get("maxResource") == {"memory": 1 << 30}, "the queue")
        assert release.get("ConfigMap", "yunikorn-defaults")["data"]["service.placeholderRunAsUser"] == "1000000000"
        with pytest.raises(HelmFailed, match="partitons"):
            release.upgrade(queues="partitons: []")
    finally:
        release.upgrade()
    assert certificates() == before


@pytest.fixture
def replicas(release, account, cluster, tmp_path):
    """The Deployment's replicas, with all of its arguments, once they pass its probes."""
    count = release.get("Deployment", "troupe")["spec"]["replicas"]
    started = [Troupe(account, tmp_path / f"{index}.log", without=()) for index in range(count)]
    paths = [probe["httpGet"]["path"] for key, probe in account.container.items() if key.endswith("Probe")]
    try:
        for replica in started:
            replica.launch()
            replica.wait_pages(paths)
        yield started
    finally:
        for replica in started:
            replica.stop()
        if lease := release.get("Lease", "troupe"):
            cluster.remove(lease)


def monitoring_queries():
    dashboard = json.loads((PROJECT / "deploy/grafana/troupe.json").read_text())
    return [*(target["expr"] for panel in dashboard["panels"] for target in panel["targets"]),
            *(each["query"] for each in dashboard["templating"]["list"] if each["type"] == "query"),
            *(rule["expr"] for rule in alerts())]


def alerts():
    groups = yaml.safe_load((PROJECT / "deploy/prometheus/alerts.yaml").read_text())["groups"]
    return [rule for group in groups for rule in group["rules"]]


def selectors(query):
    """Each metric in a query, with its fixed labels. Of PromQL's other words, only functions have a `_`."""
    for name, labels in re.findall(r"(?<![$\w])([a-z]+_\w+)\b(?!\()(\{.*?\})?", query):
        yield name, re.findall(r'\w+="[^$"]+"', labels)


def test_one_replica_leads_and_has_all_that_the_dashboard_and_the_alerts_read(cluster, account, replicas):
    cluster.create(node("n1"))
    cluster.run(pod("work"))
    path = account.template["metadata"]["annotations"]["prometheus.io/path"]
    standby, leader = sorted((replica.page(path).splitlines() for replica in replicas),
                             key=lambda scrape: "troupe_leader 1" in scrape)
    assert "troupe_leader 0" in standby and "troupe_leader 1" in leader

    for query in monitoring_queries():
        assert list(selectors(query)), query
        for name, labels in selectors(query):
            assert any(re.match(name + "[{ ]", line) and all(label in line for label in labels)
                       for line in leader), f"{name} {labels} in {query}"


def test_the_manual_has_every_alert():
    documented = re.findall(r"^\| `(Troupe\w+)`", (PROJECT / "docs/reference/alerts.md").read_text(), re.MULTILINE)
    assert documented == [rule["alert"] for rule in alerts()]
