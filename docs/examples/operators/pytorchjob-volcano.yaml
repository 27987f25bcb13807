# Needs the training operator's flag --gang-scheduler-name=volcano, and Troupe's --scheduler-name volcano.
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: train}
spec:
  runPolicy:
    schedulingPolicy: {queue: batch}
  pytorchReplicaSpecs:
    Master:
      replicas: 1
      template: &pod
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
