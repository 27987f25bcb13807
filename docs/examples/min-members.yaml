# No trainer starts until all four have a node.
apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  completions: 4
  parallelism: 4
  template:
    metadata:
      labels:
        yunikorn.apache.org/queue: root.batch
      annotations:
        troupe/minMembers: "4"
    spec:
      schedulerName: yunikorn
      restartPolicy: Never
      containers:
        - name: trainer
          image: busybox
          command: [sleep, "30"]
          resources:
            requests: {cpu: "1", memory: 1Gi}
