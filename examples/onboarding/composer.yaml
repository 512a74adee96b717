apiVersion: moorline.dev/v1alpha1
kind: ComposerEnvironment
metadata:
  name: shipping
spec:
  project: strict-shipping
  # By default it would outlive this object, and Google would then refuse to delete its network.
  deletionPolicy: Delete
  config:
    environmentSize: ENVIRONMENT_SIZE_SMALL
    nodeConfig:
      serviceAccountRef: {name: shipping}
      composerNetworkAttachmentRef: {name: shipping}
    softwareConfig:
      imageVersion: composer-3-airflow-2
