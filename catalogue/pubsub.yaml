api: pubsub.v1
reference: https://cloud.google.com/pubsub/docs/reference/rest/v1
kinds:
  PubSubTopic:
    description: A Pub/Sub topic.
    at: [projects.topics]
    terraform: [google_pubsub_topic]
    orphan: true
    id: {characters: "A-_.~+%", longest: 255}
    output: [satisfiesPzs]
    set: [messageStoragePolicy.allowedPersistenceRegions]
    keep: [messageRetentionDuration, kmsKeyName, messageStoragePolicy]
    removable: [messageRetentionDuration, kmsKeyName]
    exclusive:
      - [ingestionDataSourceSettings.awsKinesis, ingestionDataSourceSettings.awsMsk, ingestionDataSourceSettings.azureEventHubs,
         ingestionDataSourceSettings.cloudStorage, ingestionDataSourceSettings.confluentCloud]
      - [ingestionDataSourceSettings.cloudStorage.avroFormat, ingestionDataSourceSettings.cloudStorage.pubsubAvroFormat,
         ingestionDataSourceSettings.cloudStorage.textFormat]
    filled: [schemaSettings.firstRevisionId, schemaSettings.lastRevisionId]
    link:
      kmsKeyName: KmsCryptoKey
      schemaSettings.schema: "projects/{project}/schemas"
      ingestionDataSourceSettings.cloudStorage.bucket: StorageBucket as name
      "**.gcpServiceAccount": IamServiceAccount as name
      "**.serviceAccountEmail": IamServiceAccount as name
    same: {present: [ingestionDataSourceSettings.cloudStorage.textFormat]}
    describe:
      messageRetentionDuration: How long it keeps every message, even with no subscription.
      labels: Labels of your own.

  PubSubSubscription:
    description: A subscription to a Pub/Sub topic. Unless `expirationPolicy` says otherwise, Google deletes it after 31 idle days.
    at: [projects.subscriptions]
    terraform: [google_pubsub_subscription]
    orphan: true
    hook: subscription
    id: {characters: "A-_.~+%", longest: 255}
    verbs: [{fields: [detached], call: {method: detach}}]
    dataLoss: Allows detaching it from its topic, which drops the messages that it holds.
    required: [topic]
    immutable: [topic, filter, enableMessageOrdering]
    keep: [messageRetentionDuration, retainAckedMessages, expirationPolicy, detached]
    # Google returns only the attributes that it knows.
    unread: [pushConfig.attributes]
    link:
      topic: PubSubTopic
      deadLetterPolicy.deadLetterTopic: PubSubTopic
      cloudStorageConfig.bucket: StorageBucket as name
      "**.serviceAccountEmail": IamServiceAccount as name
    same:
      exact: [expirationPolicy]
      present: [retryPolicy, pushConfig.noWrapper, cloudStorageConfig.avroConfig]
    exclusive: [[pushConfig.noWrapper, pushConfig.pubsubWrapper], [cloudStorageConfig.avroConfig, cloudStorageConfig.textConfig]]
    zero: {ackDeadlineSeconds: "10", deadLetterPolicy.maxDeliveryAttempts: "5"}
    defaults:
      ackDeadlineSeconds: 10
      messageRetentionDuration: 604800s
      expirationPolicy: {ttl: 2678400s}
      cloudStorageConfig.maxDuration: 300s
      retryPolicy.minimumBackoff: 10s
      retryPolicy.maximumBackoff: 600s
    describe:
      topic: The topic whose messages it gets.
      ackDeadlineSeconds: How long a subscriber has before a message is sent again.
      expirationPolicy: When Google deletes it for lack of use. `{}` means never.
      labels: Labels of your own.
