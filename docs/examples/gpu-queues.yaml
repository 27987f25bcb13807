# Research may use four devices of the class `gpu`, and production can always win back two.
apiVersion: v1
kind: ConfigMap
metadata: {name: yunikorn-configs, namespace: troupe}
data:
  queues.yaml: |
    partitions:
      - name: default
        placementrules:
          - {name: provided}
          - {name: tag, value: namespace, create: true}
        queues:
          - name: root
            submitacl: "*"
            queues:
              - name: research
                resources:
                  max: {gpu.deviceclass.resource.k8s.io/devices: 4}
              - name: production
                resources:
                  guaranteed: {gpu.deviceclass.resource.k8s.io/devices: 2}
                properties:
                  preemption.delay: 1s
