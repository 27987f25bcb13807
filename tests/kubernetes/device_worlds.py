"""Random devices and claims for the comparison with kube-scheduler.

A world is a few nodes, their pools, the claims that hold some of their devices, and one pod. Only its own nodes reach
its pools, so many worlds share one cluster. Two worlds from one seed differ only in their names.
"""
import random

from devices import DRIVER, device_class, request, resource_claim, selectors, using
from manifests import HOSTNAME, container, manifest, name_of, node, node_selector, pod

GPU = f"device.attributes['{DRIVER}']"
MEMORY = f"device.capacity['{DRIVER}'].memory"
EXTENDED = "example.com/gpu"
CLASSES = [
    device_class("gpu", extendedResourceName=EXTENDED, selectors=selectors(f"device.driver == '{DRIVER}'"),
                 config=[{"opaque": {"driver": DRIVER, "parameters": {"class": "gpu"}}}]),
    device_class("any"),
    device_class("new", selectors=selectors(f"device.driver == '{DRIVER}'", f"{GPU}.model != 'a'"))]
# None of these fails on any device.
SELECTORS = [
    f"{GPU}.?model.orValue('') == 'a'", f"has({GPU}.model) && {GPU}.model.matches('^[bc]$')", f"has({GPU}.socket)",
    f"{GPU}.socket == 1 || !has({GPU}.socket)", f"has({MEMORY}) && {MEMORY}.compareTo(quantity('8Gi')) >= 0",
    f"{GPU}.exists(name, name == 'version') && {GPU}.version.isGreaterThan(semver('1.9.0'))"]
FAILING_SELECTORS = [
    f"{GPU}.socket == 0", f"{GPU}.colour == 'red'", f"2 / {GPU}.index == 1", f"{GPU}.version == '1.2.0'"]


class DeviceWorld:
    def __init__(self, name, seed, rule, scheduler):
        self.name, self.rule, self._dice = name, rule, random.Random(seed)
        self._rules = {rule} | {other for other in RULES if self._chance(0.12)}
        if "selector errors" in self._rules:
            # Whether a search meets the error depends on the order of the pools, which is random in Kubernetes 1.34.
            self._rules -= {"shared pools", "several slices"}
        if "admin access" in self._rules:
            self._rules -= {"partitions"}  # Together they crash kube-scheduler 1.34.3.
        if self._rules & {"matchAttribute", "distinctAttribute", "taints", "shares"}:
            # kube-scheduler 1.34.3 keeps the counters of a device that it turns down, and charges them for each share.
            self._rules -= {"partitions"}
        self.nodes = [self._node(index) for index in range(self._dice.randint(1, 2))]
        self.slices = [each for host in self.nodes for each in self._own_slices(name_of(host))]
        if self._has("shared pools", 1):
            self.slices.append(self._shared_slice())
        self.taint_rules = [self._taint_rule()] if self._has("taints", 0.4) else []
        self.holders = self._holders() if self._has("taken devices", 1) or self._chance(0.3) else []
        self.claims = [self._claim(index) for index in range(self._one(1, 1, 1, 2))]
        self.pod = self._pod(scheduler)

    def objects(self):
        return self.nodes + self.slices + self.taint_rules + self.claims

    def has_one_order(self):
        """Whether each node's devices are in one slice, so that a search has only one first solution."""
        return not self._rules & {"shared pools", "several slices"}

    def _has_node_with_two_slices(self):
        hosts = [each["spec"].get("nodeName") for each in self.slices if each["spec"]["pool"]["generation"] == 2]
        return any(hosts.count(name_of(host)) + hosts.count(None) > 1 for host in self.nodes)

    def _may_ask_for_all(self):
        """Not where _count() has a limit that All could exceed."""
        return not self._has_node_with_two_slices() and "distinctAttribute" not in self._rules

    def _count(self, *options):
        if "distinctAttribute" in self._rules:
            return 1  # See _claim().
        # kube-scheduler 1.34.3 panics if a request's Nth device is from a slice of fewer than N (kubernetes#133705).
        can_outgrow_a_slice = self._has_node_with_two_slices() or "shares" in self._rules
        sizes = [len(each["spec"]["devices"]) for each in self.slices if can_outgrow_a_slice]
        return min([self._one(*options)] + sizes)

    def _chance(self, probability):
        return self._dice.random() < probability

    def _has(self, rule, probability):
        return rule in self._rules and self._chance(probability)

    def _one(self, *options):
        return self._dice.choice(options)

    def _node(self, index):
        advertised = {EXTENDED: self._one("1", "3")} if self._has("extended resources", 0.3) else {}
        return node(f"{self.name}-{index}", labels={"world": self.name, "side": str(index)}, resources=advertised)

    def _reach(self):
        sides = {"key": "side", "operator": "In", "values": self._one(["0"], ["1"], ["0", "1"], ["0", "1"])}
        return node_selector({"key": "world", "operator": "In", "values": [self.name]}, sides)

    def _slice(self, pool, part=0, parts=1, generation=2, **spec):
        # For a request's Nth device, kube-scheduler 1.34.3 checks the capacity of the slice's Nth (kubernetes#133705).
        size = 1 if "shares" in self._rules else self._dice.randint(1, 5)
        devices = [self._device(f"d{part}-{index}", index) for index in range(size)]
        if self._has("partitions", 0.9):
            spec["sharedCounters"] = [{"name": f"card-{part}", "counters": {"cores": {"value": self._one("3", "4")}}}]
            for device in devices:
                cores = {"cores": {"value": self._one("1", "2", "2", "4")}}
                device["consumesCounters"] = [{"counterSet": f"card-{part}", "counters": cores}]
        return manifest("ResourceSlice", f"{pool}-{part}", spec={
            "driver": DRIVER, "pool": {"name": pool, "generation": generation, "resourceSliceCount": parts},
            "devices": devices} | spec)

    def _own_slices(self, host):
        if self._has("shared pools", 0.5):
            return []
        if not self._has("several slices", 1):
            return [self._slice(host, nodeName=host)]
        # The second slice completes the pool, is outdated, or is of another driver's pool. A third may be missing.
        kind = self._one("part", "old", "other")
        parts = (2 if kind == "part" else 1) + self._chance(0.25)
        second = {"part": {"parts": parts}, "old": {"generation": 1}, "other": {"driver": "net.example.com"}}[kind]
        return [self._slice(host, 0, parts, nodeName=host), self._slice(host, 1, nodeName=host, **second)]

    def _shared_slice(self):
        if self._chance(0.6):
            return self._slice(f"{self.name}-shared", nodeSelector=self._reach())
        shared = self._slice(f"{self.name}-shared", perDeviceNodeSelection=True)
        for device in shared["spec"]["devices"]:
            device |= self._one({"nodeName": name_of(self._one(*self.nodes))}, {"nodeSelector": self._reach()})
        return shared

    def _device(self, name, index):
        attributes = {"model": {"string": self._one("a", "b", "c")}, "index": {"int": index},
                      "version": {"version": self._one("1.2.0", "1.10.0")}}
        if self._chance(0.8):
            attributes[self._one("socket", f"{DRIVER}/socket")] = {"int": self._one(0, 1)}
        memory = {"value": self._one("4Gi", "8Gi")}
        device = {"name": name, "attributes": attributes, "capacity": {"memory": memory}}
        if self._has("shares", 0.7):
            device["allowMultipleAllocations"] = True
            memory |= self._one({}, *({"requestPolicy": {"default": "1Gi"} | valid} for valid in (
                {"validValues": ["1Gi", "3Gi"]}, {"validRange": {"min": "1Gi", "step": "1Gi", "max": "3Gi"}},
                {"validRange": {"min": "1Gi"}})))
        if self._has("taints", 0.5):
            device["taints"] = [self._taint()]
        if self._has("binding conditions", 0.6):
            device |= {"bindingConditions": ["Attached"], "bindingFailureConditions": ["Broken"],
                       "bindsToNode": self._chance(0.5)}
        return device

    def _taint(self):
        return {"key": self._one("hot", "old"), "value": self._one("x", "y"),
                "effect": self._one("NoSchedule", "NoExecute")}

    def _taint_rule(self):
        chosen = {"pool": self._one(*self.slices)["spec"]["pool"]["name"]} | self._one(
            {}, {"device": "d0-0"}, {"deviceClassName": "new"}, {"selectors": selectors(SELECTORS[0])})
        return manifest("DeviceTaintRule", self.name, spec={"deviceSelector": chosen, "taint": self._taint()})

    def _holders(self):
        """Claims of no pod, each with the status that gives it a device."""
        holders = []
        for spec, device in ((each["spec"], device) for each in self.slices for device in each["spec"]["devices"]):
            if not self._chance(0.4):
                continue
            result = {"request": "r", "driver": spec["driver"], "pool": spec["pool"]["name"], "device": device["name"]}
            if self._chance(0.15):
                result["adminAccess"] = True
            elif device.get("allowMultipleAllocations"):
                result |= {"shareID": f"00000000-0000-4000-8000-{len(holders):012}",
                           "consumedCapacity": {"memory": self._one("1Gi", "3Gi")}}
            claim = resource_claim(f"{self.name}-holder-{len(holders)}", request(deviceClassName="any"))
            holders.append((claim, {"allocation": {"devices": {"results": [result]}}}))
        return holders

    def _option(self):
        option = {"deviceClassName": "gpu", "count": self._count(1, 1, 2)}
        if self._has("classes", 0.8):
            option["deviceClassName"] = self._one("any", "new", "new", "new", "missing")
        if self._has("counts", 0.8):
            option["count"] = self._count(1, 2, 3, 4)
        if self._has("all", 0.7) and self._may_ask_for_all():
            option = {"deviceClassName": option["deviceClassName"], "allocationMode": "All"}
        if self._has("selectors", 0.9) or self._chance(0.2):
            option["selectors"] = selectors(self._one(*SELECTORS))
        if self._has("selector errors", 0.6):
            option["selectors"] = option.get("selectors", []) + selectors(self._one(*FAILING_SELECTORS))
        if self._has("shares", 0.8):
            option["capacity"] = {"requests": {"memory": self._one("1Gi", "1500Mi", "3Gi", "6Gi")}}
        if self._has("taints", 0.6):
            taint = self._taint()
            option["tolerations"] = [
                self._one(taint, {"key": taint["key"], "operator": "Exists"}, {"operator": "Exists"})]
        return option

    def _request(self, name):
        if self._has("alternatives", 0.8):
            options = [{"name": f"o{index}"} | self._option() for index in range(self._one(2, 3))]
            return {"name": name, "firstAvailable": options}
        option = self._option() | ({"adminAccess": True} if self._has("admin access", 0.7) else {})
        return {"name": name, "exactly": option}

    def _claim(self, number):
        requests = [self._request(f"r{index}") for index in range(self._one(1, 1, 2))]
        names = [each["name"] for each in requests] + [
            f"{each['name']}/{option['name']}" for each in requests for option in each.get("firstAvailable", [])]

        def some_names():
            return self._one([], [], [self._one(*names)])

        kinds = [kind for kind in ("matchAttribute", "distinctAttribute") if self._has(kind, 0.9)]
        constraints = [{"requests": some_names(), kind: f"{DRIVER}/{self._one('socket', 'model', 'version')}"}
                       for kind in kinds]
        if "distinctAttribute" in kinds:
            # kube-scheduler 1.34.3 requires the attribute but accepts equal values, so this covers only one device.
            constraints[-1]["requests"] = [self._one(*names)]
        config = [{"requests": some_names(), "opaque": {"driver": DRIVER, "parameters": {"claim": number}}}]
        return resource_claim(f"{self.name}-claim-{number}", *requests, constraints=constraints, config=config)

    def _pod(self, scheduler):
        wanted = {}
        if self._has("extended resources", 1):
            wanted[EXTENDED] = str(self._count(1, 2, 3))
            self.claims = self.claims[:self._one(0, 0, 1)]
            if any(EXTENDED in host["status"]["allocatable"] for host in self.nodes):
                self.claims = []  # kube-scheduler 1.34.3 refuses a pod with a claim where the node has the resource.
        tied = {HOSTNAME: name_of(self._one(*self.nodes))} if self._chance(0.6) else {}
        return pod(self.name, schedulerName=scheduler, nodeSelector={"world": self.name} | tied,
                   containers=[container(requests={"cpu": "1"} | wanted)], resourceClaims=using(*self.claims))


RULES = ("classes", "selectors", "selector errors", "counts", "all", "alternatives", "matchAttribute", "admin access",
         "shared pools", "several slices", "taken devices", "partitions", "shares", "distinctAttribute", "taints",
         "extended resources", "binding conditions")
