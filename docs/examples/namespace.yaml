# The queue that is made for this namespace gets these as its maximum.
apiVersion: v1
kind: Namespace
metadata:
  name: interns
  annotations:
    yunikorn.apache.org/namespace.quota: '{"cpu": "2", "memory": "8Gi"}'
