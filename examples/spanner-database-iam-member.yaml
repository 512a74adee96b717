apiVersion: moorline.dev/v1alpha1
kind: SpannerDatabaseIamMember
metadata:
  name: checkout-uses-orders
spec:
  instance: main
  database: orders
  role: roles/spanner.databaseUser
  member: serviceAccount:checkout@demo.iam.gserviceaccount.com
