# The daemon. It needs the ConfigMap and the Secret that docs/kubernetes.md makes, and your image.
apiVersion: v1
kind: Namespace
metadata:
  name: superagent
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: superagent
  namespace: superagent
---
# Unlike a Deployment, it starts no second pod while the first may still run.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: superagent
  namespace: superagent
spec:
  replicas: 1
  serviceName: superagent
  selector:
    matchLabels: {app.kubernetes.io/name: superagent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: superagent}
    spec:
      serviceAccountName: superagent
      enableServiceLinks: false
      # Gives it a process 1 that collects orphans.
      shareProcessNamespace: true
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        # Else each start would open the state's files to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: daemon
          image: superagent:0.4.0
          envFrom:
            - secretRef: {name: superagent}
          ports:
            - {name: http, containerPort: 8470}
          # A start may migrate the store first.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 600
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /state}
            - {name: config, mountPath: /etc/superagent}
            - {name: home, mountPath: /home/superagent}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: superagent}}
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
