"""Makes from a workload the objects that its operator makes, as far as a scheduler can tell.

Each function follows what was seen of the real operator: training operator 1.9.4, JobSet 0.10.1, KubeRay 1.5.0 and
LeaderWorkerSet 0.7.0.
"""
import json

from manifests import Y, manifest, name_of, uid_of


def controlled_by(owner, uid="workload"):
    return [{"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name_of(owner), "uid": uid,
             "controller": True}]


def with_marks(template, labels=None, annotations=None):
    metadata = template.get("metadata", {})
    return template | {"metadata": {"labels": metadata.get("labels", {}) | (labels or {}),
                                    "annotations": metadata.get("annotations", {}) | (annotations or {})}}


def pod_from(template, name, owners, scheduler):
    return manifest("Pod", name, template.get("metadata", {}) | {"ownerReferences": owners},
                    spec={"schedulerName": scheduler} | template["spec"])


def volcano_marks(group, role):
    return {"annotations": {"scheduling.k8s.io/group-name": group, "volcano.sh/task-spec": role}}


def run_pytorch_job(cluster, job, pod_groups, scheduler):
    name, roles = name_of(job), job["spec"]["pytorchReplicaSpecs"]
    policy = job["spec"].get("runPolicy", {}).get("schedulingPolicy", {})
    pod_groups.create(name, minMember=sum(role["replicas"] for role in roles.values()), **policy)
    if scheduler == "volcano":
        pod_groups.wait_status(name, phase="Inqueue")
    for role, replicas in roles.items():
        marks = (volcano_marks(name, role.lower()) if scheduler == "volcano"
                 else {"labels": {"scheduling.x-k8s.io/pod-group": name}})
        for index in range(replicas["replicas"]):
            cluster.create(pod_from(with_marks(replicas["template"], **marks), f"{name}-{role.lower()}-{index}",
                                    controlled_by(job), scheduler))


def run_job_set(cluster, job_set):
    labels = {f"jobset.sigs.k8s.io/{key}": value for key, value in
              (("jobset-name", name_of(job_set)), ("jobset-uid", "workload"), ("restart-attempt", "0"))}
    for each in job_set["spec"]["replicatedJobs"]:
        spec = each["template"]["spec"]
        template = with_marks(spec["template"], labels)
        template["spec"] = {"restartPolicy": "OnFailure"} | template["spec"]
        cluster.create(manifest("Job", f"{name_of(job_set)}-{each['name']}-0", spec=spec | {"template": template}))


def run_ray_cluster(cluster, ray, pod_groups=None):
    """With PodGroups it acts as for Volcano, and otherwise as for YuniKorn."""
    name, labels = name_of(ray), ray["metadata"]["labels"]
    head = ray["spec"]["headGroupSpec"] | {"groupName": "headgroup", "replicas": 1, "minReplicas": 1}
    groups = [head, *ray["spec"]["workerGroupSpecs"]]

    def size_of(group):
        resources = group["template"]["spec"]["containers"][0]["resources"]
        return resources.get("limits", {}) | resources.get("requests", {})

    def marks_of(group):
        if pod_groups:
            return volcano_marks(f"ray-{name}-pg", group["groupName"])
        task_groups = [{"name": each["groupName"], "minMember": each["minReplicas"], "minResource": size_of(each)}
                       for each in groups]
        return {"labels": {"applicationId": labels[Y + "app-id"], "queue": labels[Y + "queue"]},
                "annotations": {Y + "task-group-name": group["groupName"], Y + "task-groups": json.dumps(task_groups)}}

    if pod_groups:
        pod_groups.create(f"ray-{name}-pg", minMember=sum(group["replicas"] for group in groups),
                          queue=labels["volcano.sh/queue-name"])
    for group in groups:
        template = with_marks(with_marks(group["template"], {"ray.io/cluster": name}), **marks_of(group))
        for index in range(group["replicas"]):
            cluster.create(pod_from(template, f"{name}-{group['groupName']}-{index}", controlled_by(ray),
                                    "volcano" if pod_groups else "yunikorn"))


def run_leader_worker_set(cluster, leader_worker_set):
    """Its first replica. The StatefulSets only own the pods, as their controller does not run here."""
    name, group = name_of(leader_worker_set), leader_worker_set["spec"]["leaderWorkerTemplate"]
    labels = {f"leaderworkerset.sigs.k8s.io/{key}": value for key, value in
              (("name", name), ("group-index", "0"), ("group-key", "key"))}
    template = with_marks(group["workerTemplate"], labels)
    for set_name, indexes in ((name, [0]), (f"{name}-0", range(1, group["size"]))):
        owner = cluster.create(manifest("StatefulSet", set_name,
                                        spec={"selector": {"matchLabels": labels}, "template": template}))
        for index in indexes:
            cluster.create(pod_from(template, f"{set_name}-{index}", controlled_by(owner, uid_of(owner)), "yunikorn"))
