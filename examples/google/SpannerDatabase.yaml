apiVersion: moorline.dev/v1alpha1
kind: SpannerInstance
metadata:
  name: shop
spec:
  config: regional-us-central1
  processingUnits: 100
---
apiVersion: moorline.dev/v1alpha1
kind: SpannerDatabase
metadata:
  name: orders
spec:
  instanceRef: {name: shop}
  extraStatements:
    - CREATE TABLE Orders (Id STRING(36) NOT NULL, Total NUMERIC) PRIMARY KEY (Id)
