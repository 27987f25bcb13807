"""Makes the objects of Dynamic Resource Allocation, and a control plane that has all its features."""
from control_plane import ControlPlane
from manifests import manifest, name_of

DRIVER = "gpu.example.com"
# Kubernetes 1.36 turns these on by itself.
GATES = "--feature-gates=" + ",".join(f"DRA{gate}=true" for gate in (
    "PartitionableDevices", "ConsumableCapacity", "DeviceTaints", "ExtendedResource", "DeviceBindingConditions"))


def device_plane():
    return ControlPlane(GATES, "--runtime-config=resource.k8s.io/v1alpha3=true")


def device_class(name="gpu", **spec):
    return manifest("DeviceClass", name, spec=spec)


def device_slice(node, devices, **spec):
    """A whole pool of that node. `devices` is a list, or their number."""
    if isinstance(devices, int):
        devices = [{"name": f"d{index}", "attributes": {"index": {"int": index}}} for index in range(devices)]
    return manifest("ResourceSlice", node, spec={
        "driver": DRIVER, "nodeName": node, "pool": {"name": node, "generation": 1, "resourceSliceCount": 1},
        "devices": devices} | spec)


def selectors(*expressions):
    return [{"cel": {"expression": expression}} for expression in expressions]


def request(name="r", **exactly):
    return {"name": name, "exactly": {"deviceClassName": "gpu"} | exactly}


def resource_claim(name, *wanted, **devices):
    return manifest("ResourceClaim", name, spec={"devices": {"requests": list(wanted) or [request()]} | devices})


def claim_template(name, *requests):
    return manifest("ResourceClaimTemplate", name, spec={"spec": resource_claim(name, *requests)["spec"]})


def using(*claims):
    """A pod's `resourceClaims` for these claims and templates."""
    return [{"name": f"c{index}", f"resource{claim['kind'].removeprefix('Resource')}Name": name_of(claim)}
            for index, claim in enumerate(claims)]


def allocation_of(claim):
    return claim.get("status", {}).get("allocation", {})


def results_of(claim):
    return allocation_of(claim).get("devices", {}).get("results", [])


def devices_of(claim):
    return [f"{result['pool']}/{result['device']}" for result in results_of(claim)]
