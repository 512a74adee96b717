apiVersion: moorline.dev/v1alpha1
kind: ComposerEnvironment
metadata:
  name: etl
spec:
  # An environment holds data, so by default it outlives this object. This one is only an example.
  deletionPolicy: Delete
  labels:
    team: data
  config:
    environmentSize: ENVIRONMENT_SIZE_SMALL
    nodeConfig:
      serviceAccount: composer@demo.iam.gserviceaccount.com
    softwareConfig:
      imageVersion: composer-3-airflow-2
      airflowConfigOverrides:
        core-dags_are_paused_at_creation: true
      pypiPackages:
        pandas: ">=2"
