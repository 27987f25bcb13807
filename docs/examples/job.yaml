apiVersion: batch/v1
kind: Job
metadata: {name: report}
spec:
  completions: 3
  parallelism: 3
  template:
    metadata:
      labels:
        yunikorn.apache.org/app-id: report
        yunikorn.apache.org/queue: root.batch
    spec:
      schedulerName: yunikorn
      restartPolicy: Never
      containers:
        - name: work
          image: busybox
          command: [sleep, "10"]
          resources:
            requests: {cpu: 500m, memory: 128Mi}
