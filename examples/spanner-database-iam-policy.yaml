apiVersion: moorline.dev/v1alpha1
kind: SpannerDatabaseIamPolicy
metadata:
  name: ledger
spec:
  instance: main
  database: ledger
  bindings:
    - role: roles/spanner.databaseUser
      members: ["serviceAccount:billing@demo.iam.gserviceaccount.com"]
    - role: roles/spanner.databaseReader
      members: ["group:auditors@example.com"]
      condition:
        title: Until the audit ends
        expression: request.time < timestamp("2030-01-01T00:00:00Z")
