# Needs KubeRay's flag --batch-scheduler=volcano, and Troupe's --scheduler-name volcano.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: tune
  labels:
    volcano.sh/queue-name: batch
spec:
  headGroupSpec:
    template:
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
        spec:
          containers:
            - name: ray-worker
              image: rayproject/ray:2.46.0-gpu
              resources:
                limits: {cpu: "1", memory: 2Gi, nvidia.com/gpu: "8"}
