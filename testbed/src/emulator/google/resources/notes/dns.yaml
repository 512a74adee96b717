service: dns
version: v1
roots: [/dns/v1/]
serves: .*
envelope: both
operations: dns
zeros: kept
collections:
  managedZones:
    id: {body: name}
    idPattern: "[a-z]([-a-z0-9]{0,61}[a-z0-9])?"
    absent: The 'parameters.managedZone' resource named '{id}' does not exist.
    required: [dnsName, description]
    patterns: {dnsName: '([-_a-z0-9]+\.)+|\.'}
    labels: labels
    links:
      privateVisibilityConfig.networks.networkUrl: &network {to: compute/projects/*/global/networks/*, form: url}
      peeringConfig.targetNetwork.networkUrl: *network
    assigned:
      id: "{uid}"
      creationTime: "{now}"
      nameServers:
        - ns-cloud-a1.googledomains.com.
        - ns-cloud-a2.googledomains.com.
        - ns-cloud-a3.googledomains.com.
        - ns-cloud-a4.googledomains.com.
    defaults: {visibility: public, cloudLoggingConfig: {}}
    defaultsWithin:
      dnssecConfig:
        state: "off"
        nonExistence: nsec3
        defaultKeySpecs:
          - {keyType: keySigning, algorithm: rsasha256, keyLength: 2048}
          - {keyType: zoneSigning, algorithm: rsasha256, keyLength: 1024}
    immutable: [name, dnsName, visibility, nameServerSet, reverseLookupConfig, serviceDirectoryConfig]
  resourceRecordSets:
    parent: managedZones
    id: {body: name}
    absent: The record set '{path}' does not exist.
    required: [name, type]
    patterns:
      name: '(\*\.)?([-_a-zA-Z0-9]+\.)+'
      type: A|AAAA|ALIAS|CAA|CNAME|DNSKEY|DS|HTTPS|IPSECKEY|MX|NAPTR|NS|PTR|SOA|SPF|SRV|SSHFP|SVCB|TLSA|TXT
    ranges: {ttl: [0, 2147483647]}
    defaults: {rrdatas: [], signatureRrdatas: []}
    immutable: [name, type]
  changes:
    parent: managedZones
