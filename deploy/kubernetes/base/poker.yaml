apiVersion: apps/v1
kind: Deployment
metadata:
  name: poker
spec:
  replicas: 2
  selector:
    matchLabels: {app: bureau, role: poker}
  template:
    metadata:
      labels: {app: bureau, role: poker}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9100"}
    spec:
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
            matchLabels: {app: bureau, role: poker}
      containers:
        - name: poker
          image: bureau
          args: [python, -P, -m, poker]
          envFrom:
            - configMapRef: {name: bureau}
            - configMapRef: {name: bureau-redis}
            - configMapRef: {name: bureau-database, optional: true}
            - secretRef: {name: bureau}
          ports:
            - {name: metrics, containerPort: 9100}
          livenessProbe:
            tcpSocket: {port: metrics}
            initialDelaySeconds: 20
          resources:
            requests: {cpu: 50m, memory: 96Mi}
            limits: {memory: 256Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
