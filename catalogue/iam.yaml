api: iam.v1
reference: https://cloud.google.com/iam/docs/reference/rest/v1
kinds:
  IamServiceAccount:
    description: A service account. One that is deleted and created again is a new identity, with none of the old grants.
    at: [projects.serviceAccounts]
    terraform: [google_service_account]
    hook: serviceAccount
    id: {unique: uniqueId, characters: "-@.", longest: 254}
    list: {query: {pageSize: "100"}}
    update: {with: {etag: ""}}
    verbs:
      - {fields: [disabled], when: true, call: {method: disable}}
      - {fields: [disabled], when: false, call: {method: enable}}
    input: [disabled]
    keep: [disabled]
    describe:
      name: "The part of its address before the `@`, or the whole address. Default: `metadata.name`."
      displayName: What the console calls it.
      description: What it is for.
      disabled: Whether nobody can act as it.

  IamCustomRole:
    description: A custom role of a project or an organization. Creating one that was deleted in the last 7 days restores it, with its grants.
    at: [projects.roles, organizations.roles]
    terraform: [google_project_iam_custom_role, google_organization_iam_custom_role]
    id: {characters: A_., longest: 64}
    states: {field: deleted, values: {"true": absent}}
    list: {query: {view: FULL}}
    undelete: {body: {etag: $live.etag}}
    hide: [deleted]
    set: [includedPermissions]
    closed: [includedPermissions]
    grantsAccess: true
    # Google leaves the first stage out of its responses.
    zero: {stage: ALPHA}
    keep: [stage]
    describe:
      title: What the console calls it.
      description: What it is for.
      includedPermissions: All that it allows, such as `pubsub.topics.publish`.
      stage: How settled it is. A `DISABLED` role allows nothing.
