# No image is published. Build deploy/Dockerfile, push it where your nodes can pull it, and name it here.
image:
  repository: troupe
  tag: ""  # the chart's appVersion, if empty
  pullPolicy: IfNotPresent
  pullSecrets: []  # such as [{name: my-registry}]

# The spec.schedulerName of the pods that Troupe schedules: one name, or a list such as [yunikorn, volcano].
schedulerName: yunikorn

canary:
  # Troupe places pods only on the nodes with these labels, such as pool=canary. If empty, it uses all nodes.
  nodeSelector: ""

ldap:
  # The Secret for the ldap group resolver, with the keys Host, BaseDN, BindUser, BindPassword and others.
  secret: ""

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

# Where past runs and usage are kept. With neither a database nor a volume, a restart forgets them.
history:
  # A Secret whose key holds a postgres:// URL. The replicas share that database.
  databaseSecret: ""
  databaseSecretKey: uri
  # A SQLite file on a volume, which needs scheduler.replicas: 1.
  volume:
    enabled: false
    size: 10Gi
    storageClassName: ""
    existingClaim: ""
  retention: 90d  # of runs
  usageRetention: 400d

# The REST API. Port 9443 serves it over TLS. Those who have the ClusterRole RELEASE-reader see everything, and others
# the queues and the namespaces in which they may list pods.
api:
  # Register it with the API server, so that the commands need only a kubeconfig. While no replica is ready, Kubernetes
  # then finishes deleting no namespace.
  register: true
  # Those who get that role, such as [{kind: ServiceAccount, name: grafana, namespace: monitoring}].
  readers: []
  # Also serve it on port 9080, to anyone who can reach the pod. It shows every tenant's users and labels.
  open: false
  certificate:
    # A Secret with tls.crt and tls.key. If empty, Helm makes one, and keeps it across upgrades.
    existingSecret: ""
    # With existingSecret, its authority as PEM. Without that, the API is not registered.
    authority: ""

# An Ingress for the web page and the API, which still need a token.
ingress:
  enabled: false
  host: ""
  className: ""
  tlsSecret: ""  # the certificate for the host; if empty, the controller's own
  annotations: {}

# Those who may hold, release, promote and cancel any application, such as [{kind: Group, name: batch-admins}].
operators: []

# The webhook runs if one of the first two is true.
admission:
  # Record who creates each of Troupe's pods, and refuse a claim to be someone else, also while the webhook is down.
  guardIdentity: true
  # Route every new pod to Troupe, and refuse invalid ConfigMaps.
  enabled: false
  replicas: 2
  # While no replica answers, Ignore lets requests that claim no user through unchanged, and Fail refuses them.
  failurePolicy: Ignore
  timeoutSeconds: 10
  # No pod is routed here, nor in the release's own namespace.
  exemptNamespaces: [kube-system]
  # The pods and workloads that name these other schedulers are neither routed nor checked, such as [yunikorn].
  bypassSchedulers: []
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
    limits: {memory: 1Gi}  # checking the largest queue document takes over 500 MiB

# For the pods of both.
priorityClassName: ""  # if empty, the chart makes a class with the highest priority that users may define
podSecurityContext: {}  # such as {runAsUser: 65532}, for an image without a numeric USER
nodeSelector: {}
tolerations: []
affinity: {}
