apiVersion: moorline.dev/v1alpha1
kind: GoogleIamMember
metadata:
  name: checkout-writes-logs
spec:
  resource: //cloudresourcemanager.googleapis.com/projects/demo
  role: roles/logging.logWriter
  member: serviceAccount:checkout@demo.iam.gserviceaccount.com
