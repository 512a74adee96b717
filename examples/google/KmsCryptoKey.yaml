apiVersion: moorline.dev/v1alpha1
kind: KmsKeyRing
metadata:
  name: payments
spec: {}
---
apiVersion: moorline.dev/v1alpha1
kind: KmsCryptoKey
metadata:
  name: cards
spec:
  keyRingRef: {name: payments}
  purpose: ENCRYPT_DECRYPT
  rotationPeriod: 2160h
  labels: {team: shop}
