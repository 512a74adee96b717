service: bigquery
version: v2
roots: [/bigquery/v2/]
serves: .*
envelope: both
zeros: kept
collections:
  datasets:
    id: {body: datasetReference.datasetId}
    idPattern: '\w+'
    absent: "Not found: Dataset {project}:{id}"
    listed: [kind, id, datasetReference, labels, friendlyName, location, type]
    labels: labels
    ranges: {maxTimeTravelHours: [48, 168], defaultTableExpirationMs: [3600000, 1.0e+19]}
    links:
      defaultEncryptionConfiguration.kmsKeyName: {to: cloudkms/projects/*/locations/*/keyRings/*/cryptoKeys/*}
    assigned:
      kind: bigquery#dataset
      id: "{project}:{id}"
      selfLink: https://bigquery.googleapis.com/bigquery/v2/{path}
      creationTime: "{millis}"
      type: DEFAULT
    touched: {etag: "{etag}", lastModifiedTime: "{millis}"}
    initial: {location: US}
    defaults: {datasetReference: {projectId: "{project}"}}
    immutable: [datasetReference, location, externalDatasetReference, linkedDatasetSource]
  tables:
    parent: datasets
    id: {body: tableReference.tableId}
    absent: "Not found: Table {project}:{parent}.{id}"
    listed: [kind, id, tableReference, type, labels, creationTime]
    assigned: {id: "{project}:{parent}.{id}", type: TABLE, creationTime: "{millis}"}
    touched: {etag: "{etag}"}
    defaults: {tableReference: {projectId: "{project}", datasetId: "{parent}"}}
    immutable: [tableReference]
