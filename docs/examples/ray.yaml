# Pods in the shape of a Ray cluster: all are created at once, and each carries the whole gang's definition.
apiVersion: v1
kind: Pod
metadata:
  name: tune-head
  labels: {applicationId: tune, queue: root.batch, ray.io/node-type: head}
  annotations:
    yunikorn.apache.org/task-group-name: headgroup
    yunikorn.apache.org/task-groups: |
      [{"name": "headgroup", "minMember": 1, "minResource": {"cpu": "1", "memory": "2Gi"}},
       {"name": "gpu", "minMember": 1, "minResource": {"cpu": "2", "nvidia.com/gpu": "1"},
        "nodeSelector": {"pool": "gpu"}, "tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists"}]}]
spec:
  schedulerName: yunikorn
  containers:
    - name: ray-head
      image: busybox
      command: [sleep, "3600"]
      resources:
        limits: {cpu: "1", memory: 2Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: tune-gpu-worker
  labels: {applicationId: tune, queue: root.batch, ray.io/node-type: worker}
  annotations:
    yunikorn.apache.org/task-group-name: gpu
    yunikorn.apache.org/task-groups: |
      [{"name": "headgroup", "minMember": 1, "minResource": {"cpu": "1", "memory": "2Gi"}},
       {"name": "gpu", "minMember": 1, "minResource": {"cpu": "2", "nvidia.com/gpu": "1"},
        "nodeSelector": {"pool": "gpu"}, "tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists"}]}]
spec:
  schedulerName: yunikorn
  nodeSelector: {pool: gpu}
  tolerations: [{key: nvidia.com/gpu, operator: Exists}]
  initContainers:
    - name: wait-gcs-ready
      image: busybox
      command: [sleep, "1"]
      resources:
        limits: {cpu: 200m}
  containers:
    - name: ray-worker
      image: busybox
      command: [sleep, "3600"]
      resources:
        limits: {cpu: "2", nvidia.com/gpu: "1"}
