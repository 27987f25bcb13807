# Needs KubeRay's flag --batch-scheduler=yunikorn. It then declares task groups for the head and minReplicas workers.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: tune
  labels:
    ray.io/gang-scheduling-enabled: "true"
    yunikorn.apache.org/app-id: tune
    yunikorn.apache.org/queue: root.batch
spec:
  headGroupSpec:
    template:
      metadata: &hard
        annotations: {yunikorn.apache.org/schedulingPolicyParameters: gangSchedulingStyle=Hard}
      spec:
        containers:
          - name: ray-head
            image: rayproject/ray:2.46.0
            resources:
              requests: {cpu: "1", memory: 2Gi}
  workerGroupSpecs:
    - groupName: gpu
      replicas: 3
      minReplicas: 3
      maxReplicas: 3
      template:
        metadata: *hard
        spec:
          containers:
            - name: ray-worker
              image: rayproject/ray:2.46.0-gpu
              resources:
                limits: {cpu: "1", memory: 2Gi, nvidia.com/gpu: "8"}
