service: cloudresourcemanager
version: v3
roots: [/v3/]
serves: projects/[^/]+
collections: {}
