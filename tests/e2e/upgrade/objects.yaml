# What the earlier release reconciles. Every release in the list has to accept it.

# These are InSync when the upgrade begins, unless they are suspended or updated first.
settled:
  - kind: KafkaAcl
    name: writes
    spec: {principal: "User:shop", operations: [Write, Describe], resourceType: Topic, resourceName: orders}
  - kind: KafkaAcl
    name: escaped
    spec:
      principal: 'User:CN=a|b\c'
      operations: [Read]
      resourceType: Group
      resourceName: shop-
      patternType: Prefixed
      permissionType: Deny
  - kind: KafkaAcl
    name: paused
    spec: {principal: "User:paused", operations: [Read], resourceType: Topic, resourceName: recorded}
  - kind: KafkaTopic
    name: payments
    spec: {deletionPolicy: Delete, partitions: 2, replicationFactor: 1, config: {retention.ms: 604800000}}
  - kind: KafkaTopic
    name: orphaned
    spec: {partitions: 1, replicationFactor: 1}
  - kind: KafkaQuota
    name: shop
    spec: {user: shop, producerByteRate: 1024}
  - kind: KafkaScramUser
    name: shop
    spec: {mechanism: SCRAM-SHA-512, passwordSecretRef: {name: login, key: password}}

  - kind: GoogleIamMember
    name: logs
    spec:
      resource: //cloudresourcemanager.googleapis.com/projects/demo
      role: roles/logging.logWriter
      member: user:Ann@example.com
      condition: {title: a|b, description: For now, expression: "request.time < timestamp('2040-01-01T00:00:00Z')"}
  - kind: GoogleIamBinding
    name: publishers
    spec:
      resource: //pubsub.googleapis.com/projects/demo/topics/orders
      role: roles/pubsub.publisher
      members: ["user:ann@example.com", "user:bob@example.com"]
  - kind: GoogleIamPolicy
    name: assets
    spec:
      resource: gs://assets
      bindings: [{role: roles/storage.objectViewer, members: ["user:ann@example.com"]}]
  - kind: GoogleIamPolicy
    name: paused
    spec:
      resource: gs://paused
      bindings: [{role: roles/storage.objectViewer, members: ["user:ann@example.com"]}]
  - kind: SpannerDatabaseIamMember
    name: orders
    spec: {instance: main, database: orders, role: roles/spanner.databaseUser, member: "user:ann@example.com"}
  - kind: SpannerDatabaseIamMember
    name: paused
    spec: {instance: main, database: orders, role: roles/spanner.databaseUser, member: "user:recorded@example.com"}
  - kind: SpannerDatabaseIamMember
    name: observer
    spec:
      managementPolicy: Observe
      instance: main
      database: orders
      role: roles/spanner.databaseUser
      member: user:foreign@example.com
  - kind: SpannerDatabaseIamBinding
    name: readers
    spec: {instance: main, database: orders, role: roles/spanner.databaseReader, members: ["user:bob@example.com"]}
  # The next object would remove this grant if it lost sight of its claim.
  - kind: SpannerDatabaseIamMember
    name: beside-policy
    spec: {instance: main, database: ledger, role: roles/spanner.databaseUser, member: "user:bob@example.com"}
  - kind: SpannerDatabaseIamPolicy
    name: ledger
    spec:
      instance: main
      database: ledger
      bindings: [{role: roles/spanner.databaseUser, members: ["user:ann@example.com"]}]

  - kind: ComposerEnvironment
    name: etl
    spec:
      deletionPolicy: Delete
      labels: {team: data}
      config:
        nodeConfig: {serviceAccount: composer@demo.iam.gserviceaccount.com}
        softwareConfig: {imageVersion: composer-3-airflow-2, pypiPackages: {pandas: ">=2"}}
  - kind: ComposerEnvironment
    name: updating
    spec:
      deletionPolicy: Delete
      config: {nodeConfig: {serviceAccount: composer@demo.iam.gserviceaccount.com}}
  - kind: ComputeRegionTargetHttpsProxy
    name: shop
    spec: {urlMap: shop, sslCertificates: [shop], sslPolicy: modern}
  - kind: ComputeRegionTargetHttpsProxy
    name: paused
    spec: {urlMap: shop, sslCertificates: [shop]}
  - kind: ComputeInstanceTemplateLookup
    name: web
    spec: {filter: name eq web-.*, mostRecent: true, writeOutputsTo: {configMap: web-template}}

  - kind: CplnPolicy
    name: readers
    spec:
      tags: {team: data}
      targetKind: secret
      targetLinks: [db]
      bindings: [{permissions: [reveal], principalLinks: [group/data]}]
  - kind: CplnPolicy
    name: paused
    spec: {targetKind: secret, target: all, bindings: [{permissions: [view], principalLinks: [group/data]}]}

# Merged into the objects above, so that a spec no longer says what its record does.
suspended:
  - {kind: KafkaAcl, name: paused, spec: {suspend: true, resourceName: unrecorded}}
  - {kind: SpannerDatabaseIamMember, name: paused, spec: {suspend: true, member: "user:unrecorded@example.com"}}
  - {kind: GoogleIamPolicy, name: paused, spec: {suspend: true}}
  - {kind: ComputeRegionTargetHttpsProxy, name: paused, spec: {suspend: true}}
  - {kind: CplnPolicy, name: paused, spec: {suspend: true, description: Never written}}

# Each starts an operation that is still running when the new program takes over.
inFlight:
  - kind: ComposerEnvironment
    name: updating
    spec:
      deletionPolicy: Delete
      config:
        nodeConfig: {serviceAccount: composer@demo.iam.gserviceaccount.com}
        softwareConfig: {pypiPackages: {numpy: ">=2"}}
  - kind: ComposerEnvironment
    name: creating
    spec:
      deletionPolicy: Delete
      config: {nodeConfig: {serviceAccount: composer@demo.iam.gserviceaccount.com}}
  - kind: ComputeRegionTargetHttpsProxy
    name: creating
    spec: {urlMap: shop, sslCertificates: [shop]}
