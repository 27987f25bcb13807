# A pod goes to the queue that it names, else to one made for its namespace.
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
              - name: batch
                resources:
                  max: {vcore: 16, memory: 64Gi}
              - name: production
                resources:
                  guaranteed: {vcore: 2}
                properties:
                  preemption.delay: 1s
