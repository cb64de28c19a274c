# One durable Redis and one PostgreSQL. While Redis's pod is away the hub answers 503; while PostgreSQL's is, only calls
# that need history do. Each one's volume is the only copy of its data.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: bureau
resources: [../base, ../redis-settings, redis.yaml, postgres.yaml]
configMapGenerator:
  - name: bureau-redis
    literals:
      - BUREAU_REDIS_URL=redis://redis:6379
  - name: bureau-database
    literals:
      - BUREAU_DATABASE_URL=postgresql://bureau@postgres:5432/bureau
