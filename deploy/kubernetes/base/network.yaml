# Anyone may call the hub, which checks tokens itself. Metrics are for the monitoring namespace, and nothing else is open.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: bureau
spec:
  podSelector:
    matchLabels: {app: bureau}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8100}]
    - ports: [{port: 9100}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: poker
spec:
  podSelector:
    matchLabels: {app: bureau, role: poker}
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector: {}
        - ipBlock: {cidr: 0.0.0.0/0, except: [169.254.0.0/16]}
        - ipBlock: {cidr: "::/0", except: ["fe80::/10"]}
    # A node's DNS cache is often link-local.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
