service: secretmanager
version: v1
roots: [/v1/]
serves: projects/[^/]+/secrets(/.*)?
stale: 400
collections:
  projects.secrets:
    id: {query: secretId}
    idPattern: '[-\w]{1,255}'
    absent: Secret [projects/{number}/secrets/{id}] not found.
    required: [replication]
    labels: labels
    ranges: {rotation.rotationPeriod: [3600, 3153600000], versionDestroyTtl: [86400, 86400000]}
    links:
      topics.name: {to: pubsub/projects/*/topics/*}
      replication.automatic.customerManagedEncryption.kmsKeyName: &key
        to: cloudkms/projects/*/locations/*/keyRings/*/cryptoKeys/*
      replication.userManaged.replicas.customerManagedEncryption.kmsKeyName: *key
    assigned: {name: "projects/{number}/secrets/{id}", createTime: "{now}"}
    touched: {etag: '"{uid}"'}
    token: {field: etag}
    immutable: [secretType, tags]
  projects.secrets.versions:
    parent: projects.secrets
    absent: Secret Version [projects/{number}/secrets/{parent}/versions/{id}] not found.
    assigned:
      name: projects/{number}/secrets/{parent}/versions/{id}
      createTime: "{now}"
      state: ENABLED
    touched: {etag: '"{uid}"'}
