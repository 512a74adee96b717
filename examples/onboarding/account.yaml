apiVersion: moorline.dev/v1alpha1
kind: IamServiceAccount
metadata:
  name: shipping
spec:
  project: strict-shipping
  displayName: Shipping
