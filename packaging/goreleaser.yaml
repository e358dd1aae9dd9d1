# Run by `make dist`, which sets VERSION.
version: 2
project_name: agentrelay

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - &build
    id: agentrelay
    main: ./cmd/agentrelay
    binary: agentrelay
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=auto]
    tags: [inheritsignals]
    ldflags: [-s -w -checklinkname=0]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: shim
    main: ./cmd/shim
    binary: agentrelay-shim

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - README.md
      - SECURITY.md
      - CHANGELOG.md
      - LICENSE
      - docs/*
      - {src: packaging/completions/*, dst: completions}
      - {src: packaging/agentrelay.1, dst: agentrelay.1}
      - {src: packaging/apparmor-profile, dst: apparmor-profile}

nfpms:
  - formats: [deb, rpm]
    description: Supervisor for AI coding agents that work unattended
    maintainer: The AgentRelay authors
    license: MIT
    section: devel
    dependencies: [git]
    contents:
      - {src: packaging/completions/agentrelay.bash, dst: /usr/share/bash-completion/completions/agentrelay}
      - {src: packaging/completions/agentrelay.fish, dst: /usr/share/fish/vendor_completions.d/agentrelay.fish}
      - {src: packaging/completions/agentrelay.zsh, dst: /usr/share/zsh/vendor-completions/_agentrelay, packager: deb}
      - {src: packaging/completions/agentrelay.zsh, dst: /usr/share/zsh/site-functions/_agentrelay, packager: rpm}
      - {src: packaging/agentrelay.1, dst: /usr/share/man/man1/agentrelay.1}
      - {src: packaging/apparmor-profile, dst: /usr/share/agentrelay/apparmor-profile}
      - {src: LICENSE, dst: /usr/share/doc/agentrelay/copyright}
      - {src: docs/*, dst: /usr/share/doc/agentrelay/}
    scripts:
      postinstall: packaging/postinstall.sh
      preremove: packaging/preremove.sh

checksum:
  name_template: SHA256SUMS
  algorithm: sha256

changelog:
  disable: true
