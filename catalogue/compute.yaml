api: compute.v1
reference: https://cloud.google.com/compute/docs/reference/rest/v1
kinds:
  ComputeNetwork:
    description: A VPC network.
    at: [networks]
    terraform: [google_compute_network]
    hook: network
    id: {unique: id}
    verbs: [{fields: [autoCreateSubnetworks], call: {method: switchToCustomMode}}]
    hide: [peerings, subnetworks]
    alone: [mtu, routingConfig, networkFirewallPolicyEnforcementOrder]
    mutable: [enableUlaInternalIpv6, internalIpv6Range]
    needs:
      routingConfig.bgpAlwaysCompareMed: {bgpBestPathSelectionMode: STANDARD}
      routingConfig.bgpInterRegionCost: {bgpBestPathSelectionMode: STANDARD}
    zero: {mtu: "1460", networkFirewallPolicyEnforcementOrder: AFTER_CLASSIC_FIREWALL, routingConfig.bgpBestPathSelectionMode: LEGACY}
    keep: [autoCreateSubnetworks, enableUlaInternalIpv6, internalIpv6Range]
    same: {ip: [internalIpv6Range, IPv4Range], link: [networkProfile]}
    # With none, Google is asked for a legacy network.
    initial: {autoCreateSubnetworks: false}
    defaults:
      mtu: 1460
      networkFirewallPolicyEnforcementOrder: AFTER_CLASSIC_FIREWALL
      routingConfig: {routingMode: REGIONAL, bgpBestPathSelectionMode: LEGACY}
      routingConfig.routingMode: REGIONAL
      routingConfig.bgpBestPathSelectionMode: LEGACY
    describe:
      autoCreateSubnetworks: "Whether it gets a subnetwork in each region. It can be switched off, but not on. Default: false."
      routingConfig: How its routers share routes.
      routingConfig.routingMode: Whether they do so across regions.

  ComputeSubnetwork:
    description: A range of addresses of a VPC network in one region.
    at: [subnetworks]
    terraform: [google_compute_subnetwork]
    hook: subnetwork
    id: {unique: id}
    verbs:
      - {fields: [ipCidrRange], call: {method: expandIpCidrRange}}
      - {fields: [privateIpGoogleAccess], call: {method: setPrivateIpGoogleAccess}}
    alone:
      [secondaryIpRanges, logConfig, enableFlowLogs, privateIpv6GoogleAccess, role, purpose, allowSubnetCidrRoutesOverlap]
    mutable: [stackType, ipv6AccessType, externalIpv6Prefix, internalIpv6Prefix, ipCollection]
    hide: [utilizationDetails]
    show: [ipCidrRange]
    required: [network]
    # GKE adds ranges of its own.
    additive: {secondaryIpRanges: rangeName}
    keep: [ipCidrRange, stackType, ipv6AccessType, externalIpv6Prefix, internalIpv6Prefix, ipCollection, purpose, role]
    set: [logConfig.metadataFields]
    filled: [enableFlowLogs]
    needs:
      logConfig.aggregationInterval: {enable: true}
      logConfig.filterExpr: {enable: true}
      logConfig.flowSampling: {enable: true}
      logConfig.metadata: {enable: true}
      logConfig.metadataFields: {enable: true, metadata: CUSTOM_METADATA}
    alias: {purpose: {PRIVATE_RFC_1918: PRIVATE}}
    zero: {stackType: IPV4_ONLY, privateIpv6GoogleAccess: DISABLE_GOOGLE_ACCESS}
    link: {network: ComputeNetwork}
    same:
      ip: ["**.ipCidrRange", externalIpv6Prefix, internalIpv6Prefix]
      link: ["**.reservedInternalRange", "**.ipCollection"]
    defaults:
      privateIpGoogleAccess: false
      privateIpv6GoogleAccess: DISABLE_GOOGLE_ACCESS
      allowSubnetCidrRoutesOverlap: false
      enableFlowLogs: false
      purpose: PRIVATE
      stackType: IPV4_ONLY
      logConfig: {enable: false}
      logConfig.aggregationInterval: INTERVAL_5_SEC
      logConfig.flowSampling: 0.5
    describe:
      network: The network that it is part of.
      ipCidrRange: Its addresses, such as `10.0.0.0/20`. The range can only be widened.
      privateIpGoogleAccess: Whether machines with no public address can reach Google's APIs.

  ComputeFirewall:
    description: A firewall rule of a VPC network.
    at: [firewalls]
    terraform: [google_compute_firewall]
    hook: firewall
    id: {unique: id}
    required: [network]
    immutable: [network, direction, params]
    needs: {logConfig.metadata: {enable: true}}
    set:
      [allowed, denied, "**.ports", sourceRanges, sourceTags, sourceServiceAccounts, destinationRanges, targetTags,
       targetServiceAccounts]
    closed: [allowed, sourceRanges, sourceTags, sourceServiceAccounts]
    exclusive: [[allowed, denied]]
    link:
      network: ComputeNetwork
      sourceServiceAccounts: IamServiceAccount as name
      targetServiceAccounts: IamServiceAccount as name
    same:
      exact: [allowed, denied]
      ignoringCase: ["**.IPProtocol"]
      port: ["**.ports"]
      ip: [sourceRanges, destinationRanges]
    defaults: {priority: 1000, direction: INGRESS, disabled: false, description: "", logConfig: {enable: false}}
    describe:
      network: The network that it applies to.
      allowed: The traffic that it lets through.
      allowed.IPProtocol: A protocol, such as `tcp`, or `all`.
      allowed.ports: Ports and ranges of ports. With none, all are meant.
      sourceRanges: The addresses that the traffic comes from.
      targetTags: The machines that it applies to. With none, all are meant.

  ComputeAddress:
    description: A reserved IP address in a region. One that is released cannot be had again.
    at: [addresses]
    terraform: [google_compute_address]
    id: {unique: id}
    # An insert drops the labels.
    holder: lateMark
    verbs: [{fields: [labels], call: {method: setLabels}}]
    states: {field: status, values: {RESERVING: creating}}
    show: [address]
    link: {network: ComputeNetwork, subnetwork: ComputeSubnetwork, networkAttachment: ComputeNetworkAttachment}
    same: {ip: [address], link: [ipCollection]}
    zero: {addressType: EXTERNAL, ipVersion: IPV4}
    defaults: {addressType: EXTERNAL, networkTier: PREMIUM}
    describe:
      address: "The address. Default: Google picks one."
      addressType: Whether it is public or within a subnetwork.
      subnetwork: Where an internal address comes from.
      labels: Labels of your own.

  ComputeRouter:
    description: A Cloud Router. Its interfaces, BGP peers and NAT gateways are left alone.
    at: [routers]
    terraform: [google_compute_router]
    id: {unique: id}
    lock: "{path}"
    # The keys belong to the peers that use them.
    omit: [interfaces, bgpPeers, nats, md5AuthenticationKeys]
    mutable: [description, bgp]
    keep: [bgp.asn, bgp.identifierRange]
    set: [bgp.advertisedGroups, bgp.advertisedIpRanges]
    link: {network: ComputeNetwork}
    same: {ip: [bgp.advertisedIpRanges.range], link: [nccGateway]}
    needs: {bgp.advertisedGroups: {advertiseMode: CUSTOM}, bgp.advertisedIpRanges: {advertiseMode: CUSTOM}}
    zero: {bgp.advertiseMode: DEFAULT, bgp.keepaliveInterval: "20"}
    defaults: {description: "", bgp.advertiseMode: DEFAULT, bgp.keepaliveInterval: 20}
    describe:
      network: The network whose routes it exchanges.
      description: What it is for.
      bgp: Its side of each BGP session.
      bgp.asn: Its private autonomous system number.

  ComputeRouterInterface:
    description: An interface of a Cloud Router.
    at: [routers]
    part: interfaces
    parent: ComputeRouter
    terraform: [google_compute_router_interface]
    lock: "{parent}"
    mutable: []
    link:
      subnetwork: ComputeSubnetwork
      linkedVpnTunnel: "projects/{project}/regions/{region}/vpnTunnels"
      linkedInterconnectAttachment: "projects/{project}/regions/{region}/interconnectAttachments"
    same: {ip: [ipRange]}
    zero: {ipVersion: IPV4}
    describe:
      ipRange: Its link-local address and prefix, such as `169.254.1.1/30`.

  ComputeNetworkAttachment:
    description: Lets a service in another network, such as Composer, have an interface in one of your subnetworks.
    at: [networkAttachments]
    terraform: [google_compute_network_attachment]
    id: {unique: id}
    hide: [connectionEndpoints]
    required: [connectionPreference, subnetworks]
    immutable: [connectionPreference]
    # Composer adds its own project.
    additive: {producerAcceptLists: null}
    grantsAccess: true
    set: [producerRejectLists, subnetworks]
    link: {subnetworks: ComputeSubnetwork}
    defaults: {description: ""}
    describe:
      connectionPreference: Whether every project may connect, or only those that are listed.
      subnetworks: Where the interfaces get their addresses.
      description: What it is for.
