apiVersion: moorline.dev/v1alpha1
kind: SpannerDatabaseIamBinding
metadata:
  name: orders-readers
spec:
  instance: main
  database: orders
  role: roles/spanner.databaseReader
  members:
    - group:analysts@example.com
    - serviceAccount:reports@demo.iam.gserviceaccount.com
