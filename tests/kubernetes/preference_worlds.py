"""Worlds in which only preferences tell nodes apart: the nodes are so large that their resources score alike."""
from manifests import HOSTNAME, REQUIRED, container, node
from worlds import NODE_LABELS, World

PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


class PreferenceWorld(World):
    NODES, RESIDENTS = (3, 6), (4, 12)

    def candidate(self, name, rule):
        """A pod that has the preference, often more, and at times a rule that takes nodes out of the comparison."""
        result = self._pod(name, nodeSelector={"world": self.name})
        for each in PREFERENCES:
            if each == rule or self._chance(0.35):
                PREFERENCES[each](self, result)
        if self._chance(0.25):
            self._node_selector(result)
        return result, None

    def _node(self, name):
        labels = self._labels(NODE_LABELS | {self._rack: ["r1", "r2", "r3"], self._host: [name]}, 0.9)
        effects = ["PreferNoSchedule"] * 7 + ["NoSchedule"]
        taints = [{"key": key, "value": self._one("x", "y"), "effect": self._one(*effects)}
                  for key in ("dedicated", "spot") if self._chance(0.25)]
        return node(name, 10_000, labels | {"world": self.name}, {"memory": "100Ti"}, taints=taints)

    def _pod(self, name, **spec):
        result = super()._pod(name, **spec)
        result["spec"]["containers"] = [container()]
        return result

    def _resident(self, index):
        result = self._pod(f"resident-{index}", nodeName=self._one(*self.node_names),
                           schedulerName=self._one("yunikorn", "another"))
        for add in (self._preferred_affinity, self._preferred_anti_affinity):
            if self._chance(0.15):
                add(result)
        if self._chance(0.15):
            result["spec"]["affinity"].setdefault("podAffinity", {})[REQUIRED] = self._several(
                lambda: self._pod_term(result))
        return result, self._one(*["running"] * 8, "terminating", "finished")

    def _selection(self, subject):
        return super()._selection(subject) | {"topologyKey": self._one(self._host, self._rack, self._rack, HOSTNAME)}

    def _weighted(self, key, make):
        return {PREFERRED: self._several(lambda: {"weight": self._one(1, 1, 2, 30, 75, 100), key: make()}, 1, 3)}

    def _preferred_nodes(self, subject):
        def term():
            field = {"key": "metadata.name", "operator": self._one("In", "NotIn"),
                     "values": [self._one(*self.node_names)]}
            return self._one({}, {"matchFields": [field]}, *[self._node_term()] * 6)
        subject["spec"]["affinity"]["nodeAffinity"] = self._weighted("preference", term)

    def _preferred_affinity(self, subject):
        subject["spec"]["affinity"]["podAffinity"] = self._weighted("podAffinityTerm", lambda: self._pod_term(subject))

    def _preferred_anti_affinity(self, subject):
        subject["spec"]["affinity"]["podAntiAffinity"] = self._weighted("podAffinityTerm",
                                                                        lambda: self._pod_term(subject))

    def _preferred_spread(self, subject):
        self._spread(subject, hard_share=0.1)


PREFERENCES = {
    "node affinity": PreferenceWorld._preferred_nodes,
    "pod affinity": PreferenceWorld._preferred_affinity,
    "pod anti-affinity": PreferenceWorld._preferred_anti_affinity,
    "spread": PreferenceWorld._preferred_spread,
    "taints": PreferenceWorld._tolerations,
    "others' terms": PreferenceWorld._nothing,
}
