# No image is published. Build deploy/Dockerfile, push it where your nodes can pull it, and name it here.
image:
  repository: troupe
  tag: ""  # the chart's appVersion, if empty
  pullPolicy: IfNotPresent
  pullSecrets: []  # such as [{name: my-registry}]

# The spec.schedulerName of the pods that Troupe schedules.
schedulerName: yunikorn

# The queue document, as YAML or as text (--set-file queues=queues.yaml), and other keys such as log.level.
# Both go to the ConfigMap yunikorn-defaults, which exists only if one of them is set.
# queues:
#   partitions: [{name: default, queues: [{name: batch, submitacl: "*"}]}]
settings: {}

scheduler:
  replicas: 2
  workers: 2  # threads that run the actors
  extraArgs: []
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 2Gi}
  podAnnotations:
    prometheus.io/scrape: "true"
    prometheus.io/port: "9080"
    prometheus.io/path: /ws/v1/metrics

admission:
  enabled: false
  replicas: 2
  # While no replica answers, Ignore lets requests through unchecked, and Fail refuses them.
  failurePolicy: Ignore
  timeoutSeconds: 10
  # The webhook is not called for pods and workloads here, nor in the release's own namespace.
  exemptNamespaces: [kube-system]
  # Where the API server reaches the webhook, such as https://HOST:PORT, if it cannot use the Service.
  url: ""
  certificate:
    # A Secret with tls.crt and tls.key. If empty, Helm makes one, and keeps it across upgrades.
    existingSecret: ""
    # With existingSecret, one of these: its authority as PEM, or the cert-manager Certificate that fills it.
    authority: ""
    certManagerCertificate: ""
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}

# For the pods of both.
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
