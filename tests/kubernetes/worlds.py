"""Random nodes and pods for the comparison with kube-scheduler.

A world is a few nodes, their pods and their volumes. Its topology keys are its own and its candidates select its
nodes, so that many worlds share one cluster and do not affect each other.
"""
import copy

from manifests import HOSTNAME, REQUIRED, ZONE, claim_volume, container, manifest, name_of, node, node_of, pod, volume

NAMESPACE_LABELS = [{"team": "red"}, {"team": "blue"}, {}]
RUNTIME_CLASS = manifest("RuntimeClass", "sandbox", handler="sandbox",
                         overhead={"podFixed": {"cpu": "750m", "memory": "1Gi"}})
REGION = "topology.kubernetes.io/region"
OLD_ZONE = "failure-domain.beta.kubernetes.io/zone"
NODE_LABELS = {"disk": ["ssd", "hdd"], "generation": ["3", "10", "new"], ZONE: ["a", "b"], REGION: ["north", "south"]}
POD_LABELS = {"role": ["web", "db"], "tier": ["front", "back"]}
EFFECTS = ["NoSchedule", "NoExecute", "PreferNoSchedule"]
CORDON = "node.kubernetes.io/unschedulable"


def pinned(candidate, node_name):
    """The pod, tied to a node by a resource that only that node has. A selector would alter the spread's domains."""
    result = copy.deepcopy(candidate)
    result["spec"]["containers"].append(container("pin", {seat(node_name): "1"}))
    return result


def seat(node_name):
    return f"troupe.test/seat-{node_name.rpartition('-')[2]}"


class World:
    NODES, RESIDENTS = (2, 4), (2, 7)

    def __init__(self, name, dice, namespaces):
        self.name, self._dice, self._namespaces = name, dice, namespaces
        self._host, self._rack = f"{name}.test/host", f"{name}.test/rack"
        self.node_names = [f"{name}-{index}" for index in range(dice.randint(*self.NODES))]
        self.nodes = [self._node(node_name) for node_name in self.node_names]
        self.volumes = []  # Each with the namespace of its claim.
        self.residents = [self._resident(index) for index in range(dice.randint(*self.RESIDENTS))]

    def candidate(self, name, rule):
        """A pod that has the rule and at times a second one, and the node to try it on, or None for any."""
        result = self._pod(name, nodeSelector={"world": self.name})
        result["spec"]["tolerations"] = [{"operator": "Exists"}]
        RULES[rule](self, result)
        if self._chance(0.25):
            RULES[self._dice.choice(sorted(RULES.keys() - {rule}))](self, result)
        inhabited = node_of(self._one(*self.residents)[0])
        return result, self._one(None, self._one(*self.node_names), inhabited, inhabited)

    def _chance(self, probability):
        return self._dice.random() < probability

    def _one(self, *options):
        return self._dice.choice(options)

    def _several(self, make, least=1, most=2):
        return [make() for _ in range(self._dice.randint(least, most))]

    def _labels(self, vocabulary, probability):
        return {key: self._one(*values) for key, values in vocabulary.items() if self._chance(probability)}

    def _node(self, name):
        labels = self._labels(NODE_LABELS | {self._rack: ["r1", "r2"], self._host: [name]}, 0.85)
        if self._chance(0.15):
            labels = {key: value for key, value in labels.items() if key not in (ZONE, REGION)}
        taints = [{"key": key, "value": self._one("x", "y", ""), "effect": self._one(*EFFECTS)}
                  for key in ("dedicated", "spot") if self._chance(0.35)]
        resources = {seat(name): "1", "memory": self._one("4Gi", "6G"), "pods": self._one(*["110"] * 14, "2")}
        resources |= self._labels({"troupe.test/gpu": ["0", "1", "2"]}, 0.7)
        return node(name, self._one("2", "3500m", "4"), labels | {"world": self.name}, resources, taints=taints,
                    unschedulable=self._chance(0.2))

    def _pod(self, name, **spec):
        namespace = self._one(*self._namespaces, *self._namespaces[:1] * 5)
        return pod(f"{self.name}-{name}", labels=self._labels(POD_LABELS, 0.85), metadata={"namespace": namespace},
                   containers=[container(requests=self._labels({"cpu": ["10m"]}, 0.5))], affinity={}, **spec)

    def _resident(self, index):
        """A pod with a node, and what becomes of it."""
        result = self._pod(f"resident-{index}", nodeName=self._one(*self.node_names),
                           schedulerName=self._one("yunikorn", "another"))
        for add, probability in ((self._resources, 0.25), (self._ports, 0.8), (self._anti_affinity, 0.1),
                                 (self._inline_disk, 0.6)):
            if self._chance(probability):
                add(result)
        return result, self._one(*["running"] * 7, "terminating", "terminating", "finished")

    def _expression(self, vocabulary, operators=("In", "In", "NotIn", "Exists", "DoesNotExist")):
        key, operator = self._one(*vocabulary), self._one(*operators)
        if operator in ("Gt", "Lt"):
            return {"key": "generation", "operator": operator, "values": [self._one("2", "3", "9", "10", "11")]}
        values = self._several(lambda: self._one(*vocabulary[key])) if operator.endswith("In") else []
        return {"key": key, "operator": operator, "values": values}

    def _node_term(self):
        operators = ("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
        return {"matchExpressions": self._several(lambda: self._expression(NODE_LABELS, operators))}

    def _selection(self, subject):
        """The fields by which affinity terms and spread constraints select pods."""
        role = subject["metadata"]["labels"].get("role", "web")
        selector = self._one(None, {}, *[{"matchLabels": {"role": role}}] * 4,
                             {"matchLabels": self._labels(POD_LABELS, 0.7)},
                             *[{"matchExpressions": self._several(lambda: self._expression(POD_LABELS))}] * 3)
        selection = {"labelSelector": selector, "topologyKey": self._one(self._host, self._rack)}
        if selector is not None and "tier" not in str(selector) and self._chance(0.15):
            selection["matchLabelKeys"] = ["tier"]
        return selection

    def _pod_term(self, subject):
        term = self._selection(subject)
        if self._chance(0.25):
            term["namespaces"] = self._dice.sample(self._namespaces, self._one(1, 2))
        if self._chance(0.3):
            # kube-scheduler 1.34.3 takes a new pod's negative selector to match every namespace:
            # https://github.com/kubernetes/kubernetes/issues/141526
            operators = ("In", "Exists") + (("NotIn", "DoesNotExist") if node_of(subject) else ())
            by_team = {"matchExpressions": [self._expression({"team": ["red", "blue"]}, operators)]}
            term["namespaceSelector"] = self._one({}, by_team)
        return term

    def _requests(self):
        usual = {"cpu": ["250m", "0.5", "1", "1250m", "2"], "memory": ["1Gi", "1e9", "1536Mi", "2G"]}
        return self._labels(usual, 0.7) | self._labels({"troupe.test/gpu": ["1"]}, 0.12)

    def _init_container(self, subject, **fields):
        earlier = subject["spec"].setdefault("initContainers", [])
        earlier.append(container(f"init-{len(earlier)}", restartPolicy=self._one("Always", None), **fields))

    def _nothing(self, subject):
        """Leaves the pod to the anti-affinity of others."""

    def _node_selector(self, subject):
        subject["spec"]["nodeSelector"] |= self._labels(NODE_LABELS, 0.3)

    def _node_affinity(self, subject):
        def term():
            field = {"key": "metadata.name", "operator": self._one("In", "NotIn"),
                     "values": [self._one(*self.node_names)]}
            return self._one({}, {"matchFields": [field]}, self._node_term() | {"matchFields": [field]},
                             *[self._node_term()] * 6)
        subject["spec"]["affinity"]["nodeAffinity"] = {REQUIRED: {"nodeSelectorTerms": self._several(term)}}

    def _tolerations(self, subject):
        def toleration():
            key = self._one("dedicated", "dedicated", "spot", "spot", CORDON, CORDON, "")
            test = {"operator": self._one("Equal", None), "value": self._one("x", "y", "")}
            return {"key": key, "effect": self._one("", "", *EFFECTS)} | (
                test if key and self._chance(0.5) else {"operator": "Exists"})
        subject["spec"]["tolerations"] = self._several(toleration, 0, 3)

    def _ports(self, subject):
        def port():
            number = self._one(*[80] * 6, 443)
            return {"containerPort": number, "hostPort": number, "protocol": self._one(*["TCP", None] * 3, "UDP"),
                    "hostIP": self._one(None, "0.0.0.0", "127.0.0.1", "127.0.0.2")}
        if self._chance(0.3):
            self._init_container(subject, ports=[port()])
        elif self._chance(0.2):
            subject["spec"]["hostNetwork"] = True
            subject["spec"]["containers"][0]["ports"] = [port() | {"hostPort": None}]
        else:
            subject["spec"]["containers"][0]["ports"] = [port()]

    def _affinity(self, subject):
        subject["spec"]["affinity"]["podAffinity"] = {REQUIRED: self._several(lambda: self._pod_term(subject))}

    def _anti_affinity(self, subject):
        subject["spec"]["affinity"]["podAntiAffinity"] = {REQUIRED: self._several(lambda: self._pod_term(subject))}

    def _spread(self, subject, hard_share=0.9):
        def constraint():
            hard = self._chance(hard_share)
            return self._selection(subject) | {
                "maxSkew": self._one(1, 1, 1, 2), "whenUnsatisfiable": "DoNotSchedule" if hard else "ScheduleAnyway",
                "minDomains": self._one(None, None, 2, 3, 4) if hard else None,
                "nodeAffinityPolicy": self._one(None, "Honor", "Ignore"),
                "nodeTaintsPolicy": self._one(None, "Honor", "Ignore")}
        by_key = {entry["topologyKey"]: entry for entry in self._several(constraint)}
        subject["spec"]["topologySpreadConstraints"] = list(by_key.values())

    def _spread_over_some_nodes(self, subject):
        self._spread(subject)
        self._one(self._tolerations, self._node_selector)(subject)

    def _claims(self, subject):
        def bound_claim():
            zones = ["a", "b", "a__b", "b__c"]
            labels = self._labels({ZONE: zones, OLD_ZONE: zones, REGION: NODE_LABELS[REGION]}, 0.2)
            on_host = {"matchExpressions": [{"key": HOSTNAME, "operator": "In", "values": self.node_names[:2]}]}
            terms = self._several(lambda: self._one(on_host, self._node_term()))
            name = f"{self.name}-volume-{len(self.volumes)}"
            self.volumes.append((volume(name, labels, self._one(None, {"nodeSelectorTerms": terms})),
                                 subject["metadata"]["namespace"]))
            return claim_volume(name)
        subject["spec"]["volumes"] = self._several(bound_claim)

    def _inline_disk(self, subject):
        access = {"readOnly": self._chance(0.5)}
        iscsi = {"targetPortal": "127.0.0.1", "iqn": "iqn.2020-01.test.troupe:disk", "lun": 0}
        rbd = {"monitors": ["127.0.0.1"], "image": "disk"}
        subject["spec"]["volumes"] = [{"name": "disk"} | self._one({"iscsi": iscsi | access}, {"rbd": rbd | access})]

    def _resources(self, subject):
        spec = subject["spec"]
        if self._chance(0.15):
            spec["resources"] = {"requests": {"cpu": self._one("1", "2", "3500m")}}
        else:
            spec["containers"] += [container(f"more-{index}", self._requests()) for index in range(self._one(1, 1, 2))]
            for _ in range(self._one(0, 1, 2, 3)):
                self._init_container(subject, requests=self._requests())
        if self._chance(0.3):
            spec["runtimeClassName"] = name_of(RUNTIME_CLASS)


RULES = {
    "node selector": World._node_selector,
    "node affinity": World._node_affinity,
    "taints and cordon": World._tolerations,
    "host ports": World._ports,
    "pod affinity": World._affinity,
    "pod anti-affinity": World._anti_affinity,
    "others' anti-affinity": World._nothing,
    "spread": World._spread,
    "spread policies": World._spread_over_some_nodes,
    "bound claims": World._claims,
    "inline disks": World._inline_disk,
    "resources": World._resources,
}
