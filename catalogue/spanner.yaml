api: spanner.v1
reference: https://cloud.google.com/spanner/docs/reference/rest/v1
kinds:
  SpannerInstance:
    description: A Spanner instance, which gives its databases their capacity and their location.
    at: [projects.instances]
    terraform: [google_spanner_instance]
    orphan: true
    hook: spannerInstance
    id: {longest: 64}
    states: {field: state, values: {CREATING: creating}}
    create: {with: {name: "{path}"}}
    contents: {noun: databases, list: {method: projects.instances.databases.list}}
    masks: [freeInstanceMetadata.expireBehavior]
    hide: [updateTime, endpointUris, replicaComputeCapacity]
    required: [config]
    immutable: [config, tags]
    unread: [tags]
    keep: [nodeCount, processingUnits, edition, instanceType, displayName, defaultBackupScheduleType, freeInstanceMetadata]
    exclusive:
      - [autoscalingConfig, processingUnits, nodeCount]
      - [autoscalingConfig.autoscalingLimits.minProcessingUnits, autoscalingConfig.autoscalingLimits.minNodes]
      - [autoscalingConfig.autoscalingLimits.maxProcessingUnits, autoscalingConfig.autoscalingLimits.maxNodes]
    zero: {defaultBackupScheduleType: NONE}
    link: {config: "projects/{project}/instanceConfigs"}
    initial: {displayName: "{name}"}
    defaults: {instanceType: PROVISIONED, edition: STANDARD, defaultBackupScheduleType: AUTOMATIC}
    describe:
      config: Where its replicas are, such as `regional-us-central1`.
      displayName: "What the console calls it. Default: its name."
      processingUnits: Its capacity; 1000 are one node. It is left alone while an autoscaler is on.
      nodeCount: Its capacity in nodes. It is left alone while an autoscaler is on.
      labels: Labels of your own.

  SpannerDatabase:
    description: A Spanner database, and the statements that make its schema.
    at: [projects.instances.databases]
    parent: SpannerInstance
    terraform: [google_spanner_database]
    orphan: true
    hook: spannerDatabase
    id: {unique: createTime, characters: "-_", longest: 30}
    states: {field: state, values: {CREATING: creating}}
    delete: {method: dropDatabase}
    verbs:
      - fields: [extraStatements, protoDescriptors]
        call:
          method: updateDdl
          body: {statements: $new.extraStatements, operationId: $new.operationId, protoDescriptors: $new.protoDescriptors}
    dataLoss: Allows a statement that drops data, such as `DROP TABLE`.
    omit: [createStatement]
    hide: [earliestVersionTime, reconciling, encryptionInfo, quorumInfo]
    log: [extraStatements]
    keep: [enableDropProtection, protoDescriptors]
    set: [encryptionConfig.kmsKeyNames]
    exclusive: [[encryptionConfig.kmsKeyName, encryptionConfig.kmsKeyNames]]
    link: {encryptionConfig.kmsKeyName: KmsCryptoKey, encryptionConfig.kmsKeyNames: KmsCryptoKey}
    defaults: {databaseDialect: GOOGLE_STANDARD_SQL}
    describe:
      extraStatements: >-
        Schema statements. Each is run once, in order, so add new ones at the end and leave the old ones as they are.
        Those that are listed when a database is adopted are taken to have run.
      enableDropProtection: Whether Spanner refuses to delete it.
