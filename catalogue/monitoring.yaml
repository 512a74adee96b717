api: monitoring.v3
reference: https://cloud.google.com/monitoring/api/ref_v3/rest/v3
kinds:
  MonitoringAlertPolicy:
    description: An alerting policy in Cloud Monitoring. Google picks its id, and Moorline finds it by its owner label.
    at: [projects.alertPolicies]
    terraform: [google_monitoring_alert_policy]
    hook: alertPolicy
    id: {scope: server}
    mark: userLabels
    lock: "{collection}"
    output: [creationRecord, validity, conditions.name]
    hide: [mutationRecord, creationRecord.mutatedBy]
    required: [displayName, conditions]
    keep: [combiner, alertStrategy.notificationPrompts]
    set: [notificationChannels, alertStrategy.notificationPrompts, "**.notificationChannelNames"]
    link:
      notificationChannels: "projects/{project}/notificationChannels"
      "**.notificationChannelNames": "projects/{project}/notificationChannels"
    zero: {"**.crossSeriesReducer": REDUCE_NONE, "**.perSeriesAligner": ALIGN_NONE}
    initial: {combiner: OR}
    defaults: {enabled: true}
    describe:
      displayName: What alerts and the console call it.
      combiner: "How its conditions combine. Default: `OR`."
      conditions: When it fires.
      conditions.displayName: What alerts call the condition.
      conditions.conditionThreshold: Fires when a metric crosses a value.
      conditions.conditionThreshold.filter: The time series to watch.
      conditions.conditionThreshold.comparison: Which side of the value fires.
      conditions.conditionThreshold.thresholdValue: The value.
      conditions.conditionThreshold.duration: How long the metric must stay there.
      userLabels: Labels of your own.
