# Where workers' pods run. Keep secrets out of this namespace: whoever may make a pod can read them.
apiVersion: v1
kind: Namespace
metadata:
  name: superagent-workers
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# A pod's traffic goes over its link to the daemon, so it needs none of its own.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-all
  namespace: superagent-workers
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: superagent
  namespace: superagent-workers
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, watch, delete]
  # `get` opens the WebSocket.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create, get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: superagent
  namespace: superagent-workers
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: superagent
subjects:
  - kind: ServiceAccount
    name: superagent
    namespace: superagent
