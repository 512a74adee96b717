api: bigquery.v2
reference: https://cloud.google.com/bigquery/docs/reference/rest/v2
kinds:
  BigQueryDataset:
    description: A BigQuery dataset, which holds tables, views and routines.
    at: [datasets]
    terraform: [google_bigquery_dataset]
    orphan: true
    hook: dataset
    id: {fields: [datasetReference.datasetId], unique: creationTime, characters: A_, longest: 1024}
    partialList: true
    get: {query: {accessPolicyVersion: "3"}}
    create: {query: {accessPolicyVersion: "3"}, with: {datasetReference.projectId: "{project}"}}
    update: {query: {accessPolicyVersion: "3"}, ifMatch: $live.etag}
    delete: {query: {deleteContents: "$allowDataLoss?true:false"}}
    contents: {noun: tables, list: {method: tables.list}, names: [tableReference.tableId]}
    hide: [lastModifiedTime, tags]
    immutable: [location, linkedDatasetSource, externalDatasetReference, replicas]
    # It is also the dataset's IAM policy.
    additive: {access: null}
    grants: [access]
    filled: [access]
    keep: [defaultTableExpirationMs, defaultPartitionExpirationMs, maxTimeTravelHours, defaultEncryptionConfiguration, storageBillingModel]
    link:
      defaultEncryptionConfiguration.kmsKeyName: KmsCryptoKey
      replicas.replicaOptions.defaultKmsKeyName: KmsCryptoKey
      access.userByEmail: IamServiceAccount as name
    same:
      ignoringCase: [location, access.userByEmail, access.groupByEmail, access.domain]
    alias:
      access.role: {roles/bigquery.dataViewer: READER, roles/bigquery.dataEditor: WRITER, roles/bigquery.dataOwner: OWNER}
    removable: [defaultPartitionExpirationMs, defaultEncryptionConfiguration]
    zero: {maxTimeTravelHours: "168", storageBillingModel: LOGICAL}
    defaults: {maxTimeTravelHours: "168"}
    describe:
      location: "Where its data is, such as `EU` or `us-central1`. Default: `US`."
      description: What it is for.
      friendlyName: What the console calls it.
      labels: Labels of your own.
      access: Who may use it. If a new dataset lists nobody, Google gives the project's basic roles access.
