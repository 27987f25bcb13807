# Needs the training operator's flag --gang-scheduler-name=yunikorn. It then makes a PodGroup of all four pods.
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: train}
spec:
  pytorchReplicaSpecs:
    Master:
      replicas: 1
      template: &pod
        metadata:
          labels: {yunikorn.apache.org/queue: root.batch}
        spec:
          containers:
            - name: pytorch
              image: busybox
              command: [sleep, "3600"]
              resources:
                limits: {cpu: "1", nvidia.com/gpu: "8"}
    Worker:
      replicas: 3
      template: *pod
