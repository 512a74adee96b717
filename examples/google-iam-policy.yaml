apiVersion: moorline.dev/v1alpha1
kind: GoogleIamPolicy
metadata:
  name: ledger-key
spec:
  resource: //cloudkms.googleapis.com/projects/demo/locations/us-central1/keyRings/main/cryptoKeys/ledger
  bindings:
    - role: roles/cloudkms.cryptoKeyEncrypterDecrypter
      members: ["serviceAccount:billing@demo.iam.gserviceaccount.com"]
