service: cloudkms
version: v1
roots: [/v1/]
serves: projects/[^/]+/locations/[^/]+/keyRings(/.*)?
collections:
  projects.locations.keyRings:
    id: {query: keyRingId}
    idPattern: '[-\w]{1,63}'
    absent: KeyRing {path} not found.
    assigned: {name: "{path}", createTime: "{now}"}
  projects.locations.keyRings.cryptoKeys:
    parent: projects.locations.keyRings
    id: {query: cryptoKeyId}
    idPattern: '[-\w]{1,63}'
    absent: CryptoKey {path} not found.
    required: [purpose]
    labels: labels
    ranges: {rotationPeriod: [86400, 3153600000], destroyScheduledDuration: [86400, 10368000]}
    assigned: {name: "{path}", createTime: "{now}"}
    defaults: {destroyScheduledDuration: 2592000s, versionTemplate: {protectionLevel: SOFTWARE}}
    immutable: [purpose, importOnly, destroyScheduledDuration, cryptoKeyBackend, versionTemplate.protectionLevel]
  projects.locations.keyRings.cryptoKeys.cryptoKeyVersions:
    parent: projects.locations.keyRings.cryptoKeys
    absent: CryptoKeyVersion {path} not found.
    assigned: {name: "{path}", createTime: "{now}", generateTime: "{now}"}
    initial: {state: ENABLED}
    mutable: [state, externalProtectionLevelOptions]
