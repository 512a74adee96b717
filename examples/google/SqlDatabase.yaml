apiVersion: moorline.dev/v1alpha1
kind: SqlInstance
metadata:
  name: billing
spec:
  databaseVersion: MYSQL_8_0
  settings: {tier: db-custom-1-3840}
---
apiVersion: moorline.dev/v1alpha1
kind: SqlDatabase
metadata:
  name: invoices
spec:
  instanceRef: {name: billing}
  charset: utf8mb4
  collation: utf8mb4_general_ci
