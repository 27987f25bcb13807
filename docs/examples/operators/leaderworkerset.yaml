# Each replica is a gang of its own: a leader and three workers.
apiVersion: leaderworkerset.x-k8s.io/v1
kind: LeaderWorkerSet
metadata: {name: serve}
spec:
  replicas: 1
  leaderWorkerTemplate:
    size: 4
    workerTemplate:
      metadata:
        labels: {yunikorn.apache.org/queue: root.batch}
        annotations: {troupe/minMembers: "4"}
      spec:
        schedulerName: yunikorn
        containers:
          - name: serve
            image: busybox
            command: [sleep, "3600"]
            resources:
              limits: {cpu: "1", nvidia.com/gpu: "8"}
