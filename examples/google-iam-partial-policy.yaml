apiVersion: moorline.dev/v1alpha1
kind: GoogleIamPartialPolicy
metadata:
  name: orders-topic
spec:
  resource: //pubsub.googleapis.com/projects/demo/topics/order-events
  bindings:
    - role: roles/pubsub.publisher
      members: ["serviceAccount:checkout@demo.iam.gserviceaccount.com"]
    - role: roles/pubsub.viewer
      members: ["group:support@example.com", "group:data@example.com"]
