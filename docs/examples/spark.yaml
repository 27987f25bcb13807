# Pods in the shape that Spark gives them. The driver declares the gang, and creates the executors once it runs.
apiVersion: v1
kind: Pod
metadata:
  name: pi-driver
  labels: {spark-app-selector: spark-5f0c7e1d9b3a4c68a2e4d6f8b0c1e3a5, spark-role: driver, queue: root.batch}
  annotations:
    yunikorn.apache.org/task-group-name: spark-driver
    yunikorn.apache.org/task-groups: |
      [{"name": "spark-driver", "minMember": 1, "minResource": {"cpu": 1, "memory": "1408Mi"}},
       {"name": "spark-executor", "minMember": 2, "minResource": {"cpu": 1, "memory": "2432Mi"}}]
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: spark-kubernetes-driver
      image: busybox
      command: [sleep, "60"]
      resources:
        requests: {cpu: "1", memory: 1408Mi}
        limits: {memory: 1408Mi}
---
apiVersion: v1
kind: Pod
metadata:
  name: pi-exec-1
  labels: {spark-app-selector: spark-5f0c7e1d9b3a4c68a2e4d6f8b0c1e3a5, spark-role: executor, queue: root.batch}
  annotations:
    yunikorn.apache.org/task-group-name: spark-executor
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers:
    - name: spark-kubernetes-executor
      image: busybox
      command: [sleep, "30"]
      resources:
        requests: {cpu: "1"}
        limits: {memory: 2432Mi}
