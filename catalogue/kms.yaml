api: cloudkms.v1
reference: https://cloud.google.com/kms/docs/reference/rest/v1
kinds:
  KmsKeyRing:
    description: A group of Cloud KMS keys in one location. Deleting it leaves it in place while it has keys.
    at: [projects.locations.keyRings]
    terraform: [google_kms_key_ring]
    id: {unique: createTime, characters: A-_}
    contents: {noun: keys, list: {method: projects.locations.keyRings.cryptoKeys.list}}
    outlastsDeletion: Google keeps a key ring for as long as it has keys

  KmsCryptoKey:
    description: A Cloud KMS key. Deleting it destroys its versions, which makes all that they encrypted unreadable.
    at: [projects.locations.keyRings.cryptoKeys]
    parent: KmsKeyRing
    terraform: [google_kms_crypto_key]
    orphan: true
    hook: cryptoKey
    id: {unique: createTime, characters: A-_}
    masks: [versionTemplate.algorithm]
    contents:
      noun: versions
      list: {method: projects.locations.keyRings.cryptoKeys.cryptoKeyVersions.list}
      remove: {method: projects.locations.keyRings.cryptoKeys.cryptoKeyVersions.destroy}
    outlastsDeletion: its versions are scheduled for destruction, and Google keeps a key that has versions
    hide: [primary.attestation]
    required: [purpose]
    immutable: [versionTemplate.protectionLevel]
    # Each rotation moves it on.
    unread: [nextRotationTime]
    keep: [nextRotationTime, versionTemplate, keyAccessJustificationsPolicy]
    set: [keyAccessJustificationsPolicy.allowedAccessReasons]
    same: {link: [cryptoKeyBackend], present: [keyAccessJustificationsPolicy]}
    defaults:
      destroyScheduledDuration: 2592000s
      versionTemplate: {algorithm: GOOGLE_SYMMETRIC_ENCRYPTION, protectionLevel: SOFTWARE}
    describe:
      purpose: What it is used for.
      rotationPeriod: How often it gets a new version.
      nextRotationTime: "When it next does. Default: one period from now."
      labels: Labels of your own.
