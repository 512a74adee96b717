service: compute
version: v1
roots: [/compute/v1/]
serves: "projects/[^/]+(/(global|regions/[^/]+)/\
  (operations|(addresses|firewalls|networkAttachments|networks|routers|subnetworks)(/.*)?))?"
envelope: reasons
operations: compute
zeros: kept
collections:
  networks:
    id: {body: name}
    idPattern: &name "[a-z]([-a-z0-9]{0,61}[a-z0-9])?"
    ranges: {mtu: [1300, 8896]}
    stray: [fingerprint, routingConfig.deleteBgpAlwaysCompareMed]
    output: [gatewayIPv4, subnetworks]
    assigned: &global
      id: "{uid}"
      creationTimestamp: "{now}"
      selfLink: https://www.googleapis.com/compute/v1/{path}
    defaults:
      networkFirewallPolicyEnforcementOrder: AFTER_CLASSIC_FIREWALL
      routingConfig: {routingMode: REGIONAL, bgpBestPathSelectionMode: LEGACY}
    mutable: [routingConfig, mtu, networkFirewallPolicyEnforcementOrder, enableUlaInternalIpv6, internalIpv6Range]
    inUse: inOperation
  subnetworks:
    id: {body: name}
    idPattern: *name
    required: [network, ipCidrRange]
    ranges: {logConfig.flowSampling: [0, 1]}
    links:
      network: &network {to: compute/projects/*/global/networks/*, form: expanded, holds: true}
    assigned: &regional
      id: "{uid}"
      creationTimestamp: "{now}"
      selfLink: https://www.googleapis.com/compute/v1/{path}
      region: https://www.googleapis.com/compute/v1/projects/{project}/regions/{location}
    touched: {fingerprint: "{etag}"}
    token: {field: fingerprint, neededBy: [patch]}
    defaults:
      purpose: PRIVATE
      privateIpGoogleAccess: false
      privateIpv6GoogleAccess: DISABLE_GOOGLE_ACCESS
      allowSubnetCidrRoutesOverlap: false
    mutable:
      [secondaryIpRanges, logConfig, enableFlowLogs, purpose, role, stackType, ipv6AccessType, ipCollection,
       privateIpv6GoogleAccess, allowSubnetCidrRoutesOverlap]
  firewalls:
    id: {body: name}
    idPattern: *name
    ranges: {priority: [0, 65535]}
    patterns: {allowed.ports: &ports '\d{1,5}(-\d{1,5})?', denied.ports: *ports, sourceTags: *name, targetTags: *name}
    links: {network: *network}
    assigned: *global
    initial: {network: global/networks/default}
    defaults: {description: "", direction: INGRESS, priority: 1000, disabled: false, logConfig: {enable: false}}
    immutable: [name, network, direction]
  addresses:
    id: {body: name}
    idPattern: *name
    labels: labels
    links:
      network: *network
      subnetwork: &subnetwork {to: "compute/projects/*/regions/{location}/subnetworks/*", form: expanded, holds: true}
    # An insert drops the labels.
    output: [users, labels, labelFingerprint]
    assigned: *regional
    defaults: &address {description: "", addressType: EXTERNAL, networkTier: PREMIUM, status: RESERVED}
    whileCreating: {status: RESERVING, address: null}
  globalAddresses:
    id: {body: name}
    idPattern: *name
    labels: labels
    links: {network: *network}
    output: [users, labels, labelFingerprint]
    assigned: *global
    defaults: *address
    whileCreating: {status: RESERVING, address: null}
  routers:
    id: {body: name}
    idPattern: *name
    ranges: {bgp.keepaliveInterval: [20, 60]}
    patterns: {interfaces.name: *name, bgpPeers.name: *name, nats.name: *name}
    links:
      network: *network
      interfaces.subnetwork: *subnetwork
      interfaces.linkedVpnTunnel: {to: "compute/projects/*/regions/{location}/vpnTunnels/*", form: expanded}
      interfaces.linkedInterconnectAttachment:
        {to: "compute/projects/*/regions/{location}/interconnectAttachments/*", form: expanded}
      nats.natIps: {to: "compute/projects/*/regions/{location}/addresses/*", form: expanded, holds: true}
      nats.subnetworks.name: {to: "compute/projects/*/regions/{location}/subnetworks/*", form: unchanged, holds: true}
    assigned: *regional
    defaults: {encryptedInterconnectRouter: false}
    defaultsWithin:
      bgp: {advertiseMode: DEFAULT, keepaliveInterval: 20}
      interfaces: {ipVersion: IPV4}
    immutable: [name, network, encryptedInterconnectRouter, nccGateway]
  networkAttachments:
    id: {body: name}
    idPattern: *name
    required: [connectionPreference, subnetworks]
    links: {subnetworks: *subnetwork}
    assigned: *regional
    touched: {fingerprint: "{etag}"}
    token: {field: fingerprint, neededBy: [patch]}
    immutable: [name, connectionPreference]
