apiVersion: moorline.dev/v1alpha1
kind: GoogleIamBinding
metadata:
  name: orders-publishers
spec:
  resource: //pubsub.googleapis.com/projects/demo/topics/orders
  role: roles/pubsub.publisher
  members:
    - serviceAccount:checkout@demo.iam.gserviceaccount.com
