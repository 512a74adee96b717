apiVersion: moorline.dev/v1alpha1
kind: BigQueryDataset
metadata:
  name: sales
spec:
  location: EU
  friendlyName: Sales
  description: Orders, by day
  labels: {team: shop}
