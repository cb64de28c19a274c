# One durable Redis. While its pod is away the hub answers 503; if its volume is lost, so is the hub's data.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: bureau
resources: [../base, ../redis-settings, redis.yaml]
configMapGenerator:
  - name: bureau-redis
    literals:
      - BUREAU_REDIS_URL=redis://redis:6379
