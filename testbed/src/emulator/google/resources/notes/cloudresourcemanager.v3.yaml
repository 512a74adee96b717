service: cloudresourcemanager
version: v3
roots: [/v3/]
serves: projects/[^/]+|folders/[0-9]+
collections: {}
