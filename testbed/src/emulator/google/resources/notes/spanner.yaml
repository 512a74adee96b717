service: spanner
version: v1
roots: [/v1/]
serves: projects/[^/]+/instances(/.*)?
collections:
  projects.instances:
    id: {body: instanceId}
    idPattern: "[a-z][-a-z0-9]{0,62}[a-z0-9]"
    absent: "Instance not found: {path}"
    required: [config, displayName]
    patterns:
      displayName: ".{4,30}"
      config: projects/[^/]+/instanceConfigs/(regional-[a-z]+-[a-z]+\d+|(nam|eur|asia|dual-region|custom)[-a-z0-9]+)
    labels: labels
    stray: [instance.resourceLocation]
    assigned: {name: "{path}", state: READY, createTime: "{now}"}
    touched: {updateTime: "{now}"}
    initial: {defaultBackupScheduleType: AUTOMATIC}
    defaults: {edition: STANDARD, instanceType: PROVISIONED}
    immutable: [config, tags]
    whileCreating: {state: CREATING}
  projects.instances.databases:
    parent: projects.instances
    id: {body: createStatement}
    idPattern: "[a-z][-_a-z0-9]{0,28}[a-z0-9]"
    absent: "Database not found: {path}"
    assigned:
      name: "{path}"
      state: READY
      createTime: "{now}"
      earliestVersionTime: "{now}"
      versionRetentionPeriod: 1h
    mutable: [enableDropProtection]
    whileCreating: {state: CREATING}
    protection: enableDropProtection
