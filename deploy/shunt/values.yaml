# docs/servers.md explains these.

# Required: the image of `make dist` or the Dockerfile, where your cluster can pull it.
image: ""
imagePullPolicy: IfNotPresent
imagePullSecrets: []

# Required: the name of a Secret of yours. It has the keys SHUNT_TOKEN and SHUNT_STATE, the URL of
# PostgreSQL, and may have SHUNT_STATE_KEY, SHUNT_WEBHOOK_SECRET and what workspaces refer to.
secret: ""
# A Secret of the type kubernetes.io/tls. With it the servers speak HTTPS, also to each other.
tlsSecret: ""

replicas: 2
autoscaling:
  enabled: false
  maxReplicas: 10
  cpuUtilization: 70

resources:
  requests: { cpu: 500m, memory: 1Gi }
  limits: { memory: 4Gi }

# The names by which clients reach the servers, beside those of the Service.
allowedHosts: []
webhook: ""
# What running lines get to finish when a pod stops. Keep it at limits.timeout or above.
graceSeconds: 600
# More options of `shunt serve`, such as --unload-after=60.
extraArgs: []

service:
  type: ClusterIP
  port: 8765

# For the `kubernetes` runtime. Without it, the servers have no token for the cluster.
agentPods:
  enabled: false
  # A namespace that exists and holds nothing else, since the servers may enter any pod there.
  namespace: ""
  # Whether those pods may use the network. Forbidding it needs a plugin that enforces policies.
  network: false

podAnnotations: {}
nodeSelector: {}
tolerations: []
