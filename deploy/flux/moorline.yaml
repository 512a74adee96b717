# Moorline itself, and one team's objects. Point the URL and the image at your own copies,
# and put the Secrets kafka and cpln in moorline-system.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: moorline
  namespace: flux-system
spec:
  url: https://git.example.com/platform/moorline.git
  ref: {branch: main}
  interval: 5m
  # Unlike kubectl and Argo CD, Flux descends into folders. Those under examples need more than this file sets up.
  ignore: |
    /examples/*/
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: moorline
  namespace: flux-system
spec:
  releaseName: moorline
  targetNamespace: moorline-system
  interval: 10m
  chart:
    spec:
      chart: deploy/helm/moorline
      sourceRef: {kind: GitRepository, name: moorline}
      reconcileStrategy: Revision
  install: {createNamespace: true, crds: CreateReplace}
  # Helm alone would leave the CRDs as they were first installed.
  upgrade: {crds: CreateReplace}
  values:
    image:
      repository: registry.example.com/moorline
    # Give each cluster its own name, and never change it.
    clusterName: prod
    # The chart brings their CRDs, and an uninstall never deletes one.
    googleServices: [spanner, storage]
    providers:
      kafka:
        default:
          access: [{namespaces: [shop]}]
          bootstrapServers: ["kafka-0.example.com:9093"]
          sasl: {mechanism: SCRAM-SHA-512, username: moorline, passwordSecretRef: {name: kafka, key: password}}
      cpln:
        default:
          access: [{namespaces: [shop]}]
          org: acme
          tokenSecretRef: {name: cpln, key: token}
      google:
        default:
          access: [{namespaces: [shop]}]
          project: acme-prod
          region: us-central1
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop-access
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: moorline}
  path: examples
  targetNamespace: shop
  interval: 10m
  retryInterval: 1m
  prune: true
  wait: true
  # A Composer environment takes about 25 minutes for each operation.
  timeout: 90m
