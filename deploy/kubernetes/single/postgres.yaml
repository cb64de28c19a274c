apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  replicas: 1
  selector:
    matchLabels: {app: bureau, role: postgres}
  template:
    metadata:
      labels: {app: bureau, role: postgres}
    spec:
      # Time for its last checkpoint.
      terminationGracePeriodSeconds: 90
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: postgres
          # Another major version cannot read this one's files.
          image: postgres:17-bookworm
          args: [postgres, -c, shared_buffers=512MB, -c, effective_cache_size=1536MB]
          env:
            # initdb wants an empty folder of its own, and a volume's top is root's and may hold lost+found.
            - {name: PGDATA, value: /var/lib/postgresql/data/pgdata}
            # It sorts by code point, so a newer C library in the image cannot put an index out of order.
            - {name: LANG, value: C.UTF-8}
            - {name: POSTGRES_INITDB_ARGS, value: --data-checksums}
            - {name: POSTGRES_USER, value: bureau}
            - {name: POSTGRES_DB, value: bureau}
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: bureau, key: BUREAU_DATABASE_PASSWORD}}
          ports:
            - {name: postgres, containerPort: 5432}
          # Over TCP, since the image's set-up runs a server on the socket alone. A liveness probe would cut short
          # a long recovery.
          readinessProbe:
            exec:
              command: [pg_isready, -h, 127.0.0.1, -U, bureau]
            periodSeconds: 5
            timeoutSeconds: 4
          resources:
            requests: {cpu: 250m, memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: socket, mountPath: /var/run/postgresql}
            - {name: shm, mountPath: /dev/shm}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: socket, emptyDir: {}}
        # Parallel queries can need more than a container's 64 MB.
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 256Mi}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  clusterIP: None
  selector: {app: bureau, role: postgres}
  ports:
    - {name: postgres, port: 5432}
---
# Not the pokers, which call addresses that others choose, and have no use for it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgres
spec:
  podSelector:
    matchLabels: {app: bureau, role: postgres}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 5432}]
      from:
        - podSelector:
            matchLabels: {app: bureau, role: hub}
        - podSelector:
            matchLabels: {app: bureau, role: sweeper}
