# A chart of its own, because Helm stores a chart's files in each release, but not those of its subcharts.
# A release holds 1 MiB, and already has the chosen CRDs in its manifest.
apiVersion: v2
name: catalogue
description: The CRDs that googleServices chooses from, written by `cargo testbed generate`
type: library
version: 0.1.0
