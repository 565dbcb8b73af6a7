# Fails when guard stops answering on a git server of your own, which the job reaches over SSH.
# Save it as .github/workflows/guard.yml.
name: guard

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions: {}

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
          GUARD_SERVER: ${{ vars.GUARD_SERVER }}
          KNOWN_HOSTS: ${{ vars.GUARD_KNOWN_HOSTS }}
          # The probe is a push, so the key needs write access. It changes nothing.
          PUSH_KEY: ${{ secrets.GUARD_PUSH_KEY }}
        run: |
          umask 077
          printf '%s\n' "$PUSH_KEY" >"$RUNNER_TEMP/key"
          printf '%s\n' "$KNOWN_HOSTS" >"$RUNNER_TEMP/known_hosts"
          export GIT_SSH_COMMAND="ssh -i $RUNNER_TEMP/key -o UserKnownHostsFile=$RUNNER_TEMP/known_hosts"
          guard verify --remote "$GUARD_SERVER" --junit | tee guard.xml
        shell: bash
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        if: ${{ !cancelled() }}
        with:
          name: guard
          path: guard.xml
