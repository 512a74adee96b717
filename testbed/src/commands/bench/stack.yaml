# The resources of `bench stack`, each for Moorline and for OpenTofu.
# In a spec, `name` is only ever a reference.
- kind: ServiceUsageService
  name: redis.googleapis.com
  spec: {}
  tofu:
    google_project_service: {service: redis.googleapis.com}
- kind: ComputeNetwork
  name: main
  spec: {}
  tofu:
    google_compute_network: {name: main, auto_create_subnetworks: false}
- kind: ComputeSubnetwork
  name: apps
  spec: {networkRef: {name: main}, ipCidrRange: 10.0.0.0/20}
  tofu:
    google_compute_subnetwork: {name: apps, network: "${google_compute_network.main.id}", ip_cidr_range: 10.0.0.0/20}
- kind: ComputeSubnetwork
  name: pipelines
  spec: {networkRef: {name: main}, ipCidrRange: 10.1.0.0/20}
  tofu:
    google_compute_subnetwork: {name: pipelines, network: "${google_compute_network.main.id}", ip_cidr_range: 10.1.0.0/20}
- kind: ComputeFirewall
  name: web
  spec:
    networkRef: {name: main}
    allowed: [{IPProtocol: tcp, ports: ["443"]}]
    sourceRanges: [10.0.0.0/8]
  tofu:
    google_compute_firewall:
      name: web
      network: "${google_compute_network.main.id}"
      allow: [{protocol: tcp, ports: ["443"]}]
      source_ranges: [10.0.0.0/8]
- kind: ComputeAddress
  name: gateway
  spec: {addressType: INTERNAL, subnetworkRef: {name: apps}}
  tofu:
    google_compute_address: {name: gateway, address_type: INTERNAL, subnetwork: "${google_compute_subnetwork.apps.id}"}
- kind: ComputeRouter
  name: edge
  spec: {networkRef: {name: main}, bgp: {asn: 64514}}
  tofu:
    google_compute_router: {name: edge, network: "${google_compute_network.main.id}", bgp: {asn: 64514}}
- kind: ComputeRouterInterface
  name: tunnel
  spec: {routerRef: {name: edge}, ipRange: 169.254.1.1/30}
  tofu:
    google_compute_router_interface:
      name: tunnel
      router: "${google_compute_router.edge.name}"
      ip_range: 169.254.1.1/30
- kind: ComputeNetworkAttachment
  name: composer
  spec: {connectionPreference: ACCEPT_MANUAL, subnetworkRefs: [{name: pipelines}]}
  tofu:
    google_compute_network_attachment:
      name: composer
      connection_preference: ACCEPT_MANUAL
      subnetworks: ["${google_compute_subnetwork.pipelines.self_link}"]
- kind: ComposerEnvironment
  name: etl
  spec:
    config:
      nodeConfig: {serviceAccountRef: {name: airflow}, composerNetworkAttachmentRef: {name: composer}}
      softwareConfig: {imageVersion: composer-3-airflow-2}
  tofu:
    google_composer_environment:
      name: etl
      config:
        node_config:
          service_account: "${google_service_account.airflow.email}"
          composer_network_attachment: "${google_compute_network_attachment.composer.id}"
        software_config: {image_version: composer-3-airflow-2}
- kind: DnsManagedZone
  name: internal
  spec:
    dnsName: example.com.
    visibility: private
    privateVisibilityConfig: {networks: [{networkUrlRef: {name: main}}]}
  tofu:
    google_dns_managed_zone:
      name: internal
      dns_name: example.com.
      visibility: private
      private_visibility_config: {networks: [{network_url: "${google_compute_network.main.id}"}]}
- kind: DnsRecordSet
  name: shop.example.com
  spec: {managedZoneRef: {name: internal}, type: A, ttl: 300, rrdatas: [10.0.0.10]}
  tofu:
    google_dns_record_set:
      name: shop.example.com.
      managed_zone: "${google_dns_managed_zone.internal.name}"
      type: A
      ttl: 300
      rrdatas: [10.0.0.10]
- kind: IamServiceAccount
  name: checkout
  spec: {}
  tofu:
    google_service_account: {account_id: checkout}
- kind: IamServiceAccount
  name: airflow
  spec: {}
  tofu:
    google_service_account: {account_id: airflow}
- kind: IamCustomRole
  name: publisher
  spec: {title: Publisher, includedPermissions: [pubsub.topics.publish]}
  tofu:
    google_project_iam_custom_role: {role_id: publisher, title: Publisher, permissions: [pubsub.topics.publish]}
- kind: SpannerInstance
  name: shop
  spec: {config: regional-us-central1, processingUnits: 100}
  tofu:
    google_spanner_instance: {name: shop, display_name: shop, config: regional-us-central1, processing_units: 100}
- kind: SpannerDatabase
  name: orders
  spec: {instanceRef: {name: shop}}
  tofu:
    google_spanner_database: {name: orders, instance: "${google_spanner_instance.shop.name}"}
- kind: SqlInstance
  name: billing
  spec: {databaseVersion: POSTGRES_16, settings: {edition: ENTERPRISE, tier: db-custom-1-3840}}
  tofu:
    google_sql_database_instance:
      name: billing
      database_version: POSTGRES_16
      settings: {edition: ENTERPRISE, tier: db-custom-1-3840}
- kind: SqlDatabase
  name: invoices
  spec: {instanceRef: {name: billing}}
  tofu:
    google_sql_database: {name: invoices, instance: "${google_sql_database_instance.billing.name}"}
- kind: BigQueryDataset
  name: sales
  spec: {location: US}
  tofu:
    google_bigquery_dataset: {dataset_id: sales, location: US}
- kind: KmsKeyRing
  name: payments
  spec: {location: us-central1}
  tofu:
    google_kms_key_ring: {name: payments, location: us-central1}
- kind: KmsCryptoKey
  name: cards
  spec: {keyRingRef: {name: payments}, purpose: ENCRYPT_DECRYPT}
  tofu:
    google_kms_crypto_key: {name: cards, key_ring: "${google_kms_key_ring.payments.id}"}
- kind: StorageBucket
  name: strict-receipts
  spec: {location: us-central1, encryption: {defaultKmsKeyNameRef: {name: cards}}}
  tofu:
    google_storage_bucket:
      name: strict-receipts
      location: us-central1
      encryption: {default_kms_key_name: "${google_kms_crypto_key.cards.id}"}
- kind: PubSubTopic
  name: events
  spec: {}
  tofu:
    google_pubsub_topic: {name: events}
- kind: PubSubSubscription
  name: ledger
  spec: {topicRef: {name: events}}
  tofu:
    google_pubsub_subscription: {name: ledger, topic: "${google_pubsub_topic.events.id}"}
- kind: SecretManagerSecret
  name: api-key
  spec: {replication: {automatic: {}}}
  tofu:
    google_secret_manager_secret: {secret_id: api-key, replication: {auto: {}}}
- kind: MonitoringAlertPolicy
  name: silence
  spec:
    displayName: Silence
    conditions:
      - displayName: No messages
        conditionAbsent:
          filter: 'resource.type = "pubsub_topic" AND metric.type = "pubsub.googleapis.com/topic/byte_cost"'
          duration: 300s
  tofu:
    google_monitoring_alert_policy:
      display_name: Silence
      combiner: OR
      conditions:
        - display_name: No messages
          condition_absent:
            filter: 'resource.type = "pubsub_topic" AND metric.type = "pubsub.googleapis.com/topic/byte_cost"'
            duration: 300s
- kind: GoogleIamMember
  name: uses-orders
  spec:
    resourceRef: {kind: SpannerDatabase, name: orders}
    role: roles/spanner.databaseUser
    memberRef: {name: checkout}
  tofu:
    google_spanner_database_iam_member:
      instance: "${google_spanner_database.orders.instance}"
      database: "${google_spanner_database.orders.name}"
      role: roles/spanner.databaseUser
      member: "${google_service_account.checkout.member}"
- kind: GoogleIamMember
  name: writes-receipts
  spec:
    resourceRef: {kind: StorageBucket, name: strict-receipts}
    role: roles/storage.objectUser
    memberRef: {name: checkout}
  tofu:
    google_storage_bucket_iam_member:
      bucket: "${google_storage_bucket.strict-receipts.name}"
      role: roles/storage.objectUser
      member: "${google_service_account.checkout.member}"
- kind: GoogleIamMember
  name: publishes
  spec:
    resourceRef: {kind: PubSubTopic, name: events}
    roleRef: {name: publisher}
    memberRef: {name: checkout}
  tofu:
    google_pubsub_topic_iam_member:
      topic: "${google_pubsub_topic.events.id}"
      role: "${google_project_iam_custom_role.publisher.name}"
      member: "${google_service_account.checkout.member}"
