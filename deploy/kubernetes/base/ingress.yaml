apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: bureau
  annotations:
    # Event streams, WebSockets and waiting claims stay open, and a body may be 8 MiB.
    nginx.ingress.kubernetes.io/proxy-body-size: 9m
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "120"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "120"
    # An address may hold a token.
    nginx.ingress.kubernetes.io/enable-access-log: "false"
spec:
  tls:
    - hosts: [bureau.example.com]
      secretName: bureau-tls
  rules:
    - host: bureau.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: hub
                port: {name: http}
