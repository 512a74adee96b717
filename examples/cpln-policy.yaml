apiVersion: moorline.dev/v1alpha1
kind: CplnPolicy
metadata:
  name: db-readers
spec:
  description: The data team may read the database password.
  tags:
    team: data
  targetKind: secret
  targetLinks: [db-password]
  bindings:
    - permissions: [reveal]
      principalLinks: [group/data]
