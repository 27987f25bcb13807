# A pod that needs one device of the class `gpu`, with more than 40 GiB.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: large-gpu}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly:
            deviceClassName: gpu
            selectors:
              - cel:
                  expression: device.capacity['gpu.example.com'].memory.isGreaterThan(quantity('40Gi'))
---
apiVersion: v1
kind: Pod
metadata:
  name: trainer
  labels: {yunikorn.apache.org/queue: root.research}
spec:
  schedulerName: yunikorn
  resourceClaims:
    - {name: gpu, resourceClaimTemplateName: large-gpu}
  containers:
    - name: main
      image: busybox
      command: [sleep, "60"]
      resources:
        claims: [{name: gpu}]
