apiVersion: moorline.dev/v1alpha1
kind: IamServiceAccount
metadata:
  name: checkout
spec:
  displayName: Checkout
  description: Takes orders and payments
