# One gang of a leader and three workers. troupe/minMembers counts the pods of all the JobSet's Jobs.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: train}
spec:
  replicatedJobs:
    - name: leader
      template:
        spec:
          parallelism: 1
          completions: 1
          template: &pod
            metadata:
              labels: {yunikorn.apache.org/queue: root.batch}
              annotations: {troupe/minMembers: "4"}
            spec:
              schedulerName: yunikorn
              containers:
                - name: train
                  image: busybox
                  command: [sleep, "3600"]
                  resources:
                    limits: {cpu: "1", nvidia.com/gpu: "8"}
    - name: workers
      template:
        spec:
          parallelism: 3
          completions: 3
          template: *pod
