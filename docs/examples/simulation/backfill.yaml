partitions:
  - name: default
    queues:
      - name: root
        submitacl: "*"
        properties: {gang.placement: whole, backfill: enabled}
        queues:
          - name: default
          - name: research
          - name: product
            resources: {max: {nvidia.com/gpu: 48}}
