version: 2

project_name: pgreadonly

before:
  hooks: [npm ci --prefix packaging]

builds:
  - main: ./cmd/pgreadonly
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    # With a "v", as Go records it, so that an archive and go install report one release alike.
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post: ['packaging/build dist/packages "{{ .Path }}" {{ .Os }} {{ .Arch }} {{ .Version }}']

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, CHANGELOG.md, docs]

checksum:
  extra_files: [{ glob: dist/packages/* }]

release:
  extra_files: [{ glob: dist/packages/* }]

# CHANGELOG.md is the record, not the commit log.
changelog:
  disable: true
