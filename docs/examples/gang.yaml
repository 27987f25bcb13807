# No trainer starts until there is room for all four.
apiVersion: batch/v1
kind: Job
metadata: {name: training}
spec:
  completions: 4
  parallelism: 4
  template:
    metadata:
      labels:
        yunikorn.apache.org/app-id: training
        yunikorn.apache.org/queue: root.batch
      annotations:
        yunikorn.apache.org/task-group-name: trainers
        yunikorn.apache.org/task-groups: |
          [{"name": "trainers", "minMember": 4, "minResource": {"cpu": "1", "memory": "1Gi"}}]
        yunikorn.apache.org/schedulingPolicyParameters: gangSchedulingStyle=Hard placeholderTimeoutInSeconds=300
    spec:
      schedulerName: yunikorn
      restartPolicy: Never
      containers:
        - name: trainer
          image: busybox
          command: [sleep, "30"]
          resources:
            requests: {cpu: "1", memory: 1Gi}
