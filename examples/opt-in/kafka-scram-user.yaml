# Needs the Helm value readTenantSecrets, and a Secret beside the object:
#   kubectl create secret generic billing-kafka --from-literal=password="$(openssl rand -hex 24)"
apiVersion: moorline.dev/v1alpha1
kind: KafkaScramUser
metadata:
  name: billing
spec:
  mechanism: SCRAM-SHA-512
  passwordSecretRef: {name: billing-kafka, key: password}
