service: pubsub
version: v1
roots: [/v1/]
serves: projects/[^/]+/(topics|subscriptions|schemas)(/.*)?
collections:
  projects.topics:
    idPattern: &name '[A-Za-z][-\w.~+%]{2,254}'
    absent: &absent Resource not found (resource={id}).
    lags: true
    labels: labels
    ranges: {messageRetentionDuration: [600, 2678400]}
    links:
      kmsKeyName: {to: cloudkms/projects/*/locations/*/keyRings/*/cryptoKeys/*}
      schemaSettings.schema: {to: pubsub/projects/*/schemas/*}
      ingestionDataSourceSettings.cloudStorage.bucket: &bucket {to: storage/b/*, form: name}
    assigned: {name: "{path}"}
    immutable: [tags]
  projects.subscriptions:
    idPattern: *name
    absent: *absent
    lags: true
    required: [topic]
    labels: labels
    ranges:
      ackDeadlineSeconds: [10, 600]
      messageRetentionDuration: [600, 2678400]
      expirationPolicy.ttl: [86400, 1.0e+12]
      deadLetterPolicy.maxDeliveryAttempts: [5, 100]
      retryPolicy.minimumBackoff: [0, 600]
      retryPolicy.maximumBackoff: [0, 600]
    links:
      topic: &topic {to: pubsub/projects/*/topics/*}
      deadLetterPolicy.deadLetterTopic: *topic
      cloudStorageConfig.bucket: *bucket
      cloudStorageConfig.serviceAccountEmail: &account {to: iam/projects/*/serviceAccounts/*, form: email}
      bigqueryConfig.serviceAccountEmail: *account
      pushConfig.oidcToken.serviceAccountEmail: *account
    assigned: {name: "{path}", state: ACTIVE}
    defaults: {ackDeadlineSeconds: 10, messageRetentionDuration: 604800s, pushConfig: {}}
    defaultsWithin:
      deadLetterPolicy: {maxDeliveryAttempts: 5}
      retryPolicy: {minimumBackoff: 10s, maximumBackoff: 600s}
      cloudStorageConfig: {state: ACTIVE, maxDuration: 300s}
      bigqueryConfig: {state: ACTIVE}
    immutable: [topic, filter, enableMessageOrdering, detached, tags]
  projects.schemas:
    id: {query: schemaId}
    idPattern: *name
    absent: *absent
    required: [type, definition]
    assigned: {name: "{path}", revisionId: 1a2b3c4d, revisionCreateTime: "{now}"}
