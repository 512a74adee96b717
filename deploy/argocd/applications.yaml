# Moorline itself, and one team's objects. Point repoURL and the image at your own copies,
# and put the Secrets kafka and cpln in moorline-system.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: moorline
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/moorline.git
    targetRevision: main
    path: deploy/helm/moorline
    helm:
      valuesObject:
        image:
          repository: registry.example.com/moorline
        # Give each cluster its own name, and never change it.
        clusterName: prod
        # The chart brings their CRDs, and a prune never deletes one.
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
  destination:
    server: https://kubernetes.default.svc
    namespace: moorline-system
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true, ServerSideApply=true]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop-access
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/moorline.git
    targetRevision: main
    path: examples
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    # PruneLast makes a rename create the new object before it deletes the old one, so access is never interrupted.
    syncOptions: [CreateNamespace=true, PruneLast=true, SkipDryRunOnMissingResource=true]
