apiVersion: moorline.dev/v1alpha1
kind: SqlInstance
metadata:
  name: ledger
spec:
  databaseVersion: POSTGRES_16
  settings:
    edition: ENTERPRISE
    tier: db-custom-2-7680
    dataDiskSizeGb: 20
    backupConfiguration: {enabled: true}
    ipConfiguration: {sslMode: ENCRYPTED_ONLY}
    userLabels: {team: shop}
