apiVersion: moorline.dev/v1alpha1
kind: DnsManagedZone
metadata:
  name: shop
spec:
  dnsName: shop.example.com.
---
apiVersion: moorline.dev/v1alpha1
kind: DnsRecordSet
metadata:
  name: www.shop.example.com
spec:
  managedZoneRef: {name: shop}
  type: A
  ttl: 300
  rrdatas: [203.0.113.10, 203.0.113.11]
