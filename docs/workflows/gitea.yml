# Fails when guard stops answering on the Gitea or Forgejo instance that hosts this repository.
# Save it as .gitea/workflows/guard.yml or .forgejo/workflows/guard.yml. It uses no action, so it needs no other host.
name: guard

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

jobs:
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - name: Install guard
        env:
          # The URL of an archive that make dist has built, and its line in SHA256SUMS without the name.
          GUARD_ARCHIVE: ${{ vars.GUARD_ARCHIVE }}
          GUARD_SHA256: ${{ vars.GUARD_SHA256 }}
        run: |
          cd "$(mktemp -d -p "$RUNNER_TEMP")"
          curl --fail --silent --show-error --location --output guard.tar.gz "$GUARD_ARCHIVE"
          echo "$GUARD_SHA256  guard.tar.gz" | sha256sum --check
          tar --extract --gzip --strip-components 1 --file guard.tar.gz
          echo "$PWD/bin" >>"$GITHUB_PATH"
      - name: Ask the server
        env:
          GUARD_SERVER: ${{ github.server_url }}/${{ github.repository }}.git
          # The probe is a push, so the token needs the scope write:repository. It changes nothing.
          PUSH_TOKEN: ${{ secrets.GUARD_PUSH_TOKEN }}
          # The empty value turns off the runner's own helpers, which would answer first, and would store the token.
          GIT_CONFIG_COUNT: "2"
          GIT_CONFIG_KEY_0: credential.helper
          GIT_CONFIG_VALUE_0: ""
          GIT_CONFIG_KEY_1: credential.helper
          GIT_CONFIG_VALUE_1: '!answer() { echo username=guard; echo "password=$PUSH_TOKEN"; }; answer'
        run: guard verify --remote "$GUARD_SERVER" --junit | tee guard.xml
        shell: bash # With pipefail, so that tee does not hide a gap.
