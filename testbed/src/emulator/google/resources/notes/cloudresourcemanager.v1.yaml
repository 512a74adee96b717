service: cloudresourcemanager
version: v1
roots: [/v1/]
serves: projects/[^/]+
collections: {}
