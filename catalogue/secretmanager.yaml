api: secretmanager.v1
reference: https://cloud.google.com/secret-manager/docs/reference/rest/v1
kinds:
  SecretManagerSecret:
    description: A secret in Secret Manager, without its versions. Moorline never reads or writes its value.
    at: [projects.secrets]
    terraform: [google_secret_manager_secret]
    orphan: true
    hook: secret
    id: {unique: createTime, characters: A-_, longest: 255}
    contents: {noun: versions, list: {method: projects.secrets.versions.list}}
    hide: [rotation.managedRotationStatus]
    required: [replication]
    # Each rotation moves it on.
    unread: [rotation.nextRotationTime]
    keep: [expireTime, ttl, versionDestroyTtl, rotation.nextRotationTime, customerManagedEncryption]
    removable: [ttl, versionDestroyTtl]
    exclusive: [[expireTime, ttl], [replication.automatic, replication.userManaged]]
    set: [topics, replication.userManaged.replicas]
    link: {"**.kmsKeyName": KmsCryptoKey, topics.name: PubSubTopic}
    same: {present: [replication.automatic]}
    describe:
      replication: Where its value is stored.
      replication.automatic: "`{}` lets Google choose."
      labels: Labels of your own.
      annotations: Notes for tools.
