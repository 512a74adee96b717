apiVersion: v2
name: moorline
description: Keeps Google Cloud, Apache Kafka and Control Plane resources as their manifests declare them
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
dependencies:
  # It is in charts/, so there is nothing to fetch.
  - {name: catalogue, version: 0.1.0}
