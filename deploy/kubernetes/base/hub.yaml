apiVersion: apps/v1
kind: Deployment
metadata:
  name: hub
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: bureau, role: hub}
  template:
    metadata:
      labels: {app: bureau, role: hub}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9100"}
    spec:
      # BUREAU_DRAIN_S, then up to 20 s for the requests in flight.
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: bureau, role: hub}
      containers:
        - name: hub
          image: bureau
          args: [python, -P, -m, hub]
          envFrom:
            - configMapRef: {name: bureau}
            - configMapRef: {name: bureau-redis}
            - configMapRef: {name: bureau-database, optional: true}
            - secretRef: {name: bureau}
          # Named on its own, so that a pod does not start in shared mode because a key is missing.
          env:
            - name: BUREAU_BOSS_TOKEN
              valueFrom: {secretKeyRef: {name: bureau, key: BUREAU_BOSS_TOKEN}}
          ports:
            - {name: http, containerPort: 8100}
            - {name: metrics, containerPort: 9100}
          startupProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 5
          # Patient enough to ride out a Redis failover, during which the hub's own 503 says more than the balancer's.
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 4
            failureThreshold: 4
          resources:
            requests: {cpu: 500m, memory: 192Mi}
            limits: {memory: 512Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hub
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: bureau, role: hub}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: hub
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: hub}
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 100}
---
apiVersion: v1
kind: Service
metadata:
  name: hub
spec:
  selector: {app: bureau, role: hub}
  ports:
    - {name: http, port: 80, targetPort: http}
