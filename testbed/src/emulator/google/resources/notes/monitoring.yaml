service: monitoring
version: v3
roots: [/v3/]
serves: projects/[^/]+/(alertPolicies|notificationChannels)(/.*)?
envelope: both
collections:
  projects.alertPolicies:
    id: server
    absent: Resource '{path}' not found.
    required: [displayName, conditions, combiner]
    labels: userLabels
    links:
      notificationChannels: {to: monitoring/projects/*/notificationChannels/*, holds: true}
    keepsZero: [enabled]
    output: [validity]
    assigned: {name: "{path}", creationRecord: &record {mutateTime: "{now}", mutatedBy: "{caller}"}}
    touched: {mutationRecord: *record}
    defaults: {enabled: true}
    mask: free
  projects.notificationChannels:
    id: server
    required: [type]
    keepsZero: [enabled]
    assigned: {name: "{path}", creationRecord: *record}
    defaults: {enabled: true}
    immutable: [type]
    mask: free
