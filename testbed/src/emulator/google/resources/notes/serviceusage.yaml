service: serviceusage
version: v1
roots: [/v1/]
serves: projects/[^/]+/services([/:].*)?|operations/.*
collections:
  services: {}
