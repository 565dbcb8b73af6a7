name: guard
arch: ${ARCH}
platform: linux
version: ${PACKAGE_VERSION}
section: vcs
maintainer: The guard authors
description: |-
  Git hooks that refuse to lose work
  guard refuses a ref deletion or a non-fast-forward update unless git state
  proves that no work is lost. It works in clones and on servers.
license: MIT
depends: [git]
contents:
  - { src: bin/*, dst: /usr/bin/ }
  - { src: man/*, dst: /usr/share/man/man1/ }
  - { src: completions/guard.bash, dst: /usr/share/bash-completion/completions/guard }
  - { src: completions/guard.fish, dst: /usr/share/fish/vendor_completions.d/guard.fish }
  - { src: completions/guard.zsh, dst: /usr/share/zsh/vendor-completions/_guard, packager: deb }
  - { src: completions/guard.zsh, dst: /usr/share/zsh/site-functions/_guard, packager: rpm }
  - { src: completions/guard.zsh, dst: /usr/share/zsh/site-functions/_guard, packager: apk }
  - { src: docs, dst: /usr/share/doc/guard/docs, type: tree }
  - { src: README.md, dst: /usr/share/doc/guard/README.md }
  - { src: LICENSE, dst: /usr/share/doc/guard/copyright }
