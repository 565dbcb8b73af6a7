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
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - name: Build guard
        env:
          GUARD_SOURCE: ${{ vars.GUARD_SOURCE }}
        run: |
          source=$(mktemp -d)
          git clone --depth 1 "$GUARD_SOURCE" "$source"
          make -C "$source" install PREFIX="$HOME/.local"
          echo "$HOME/.local/bin" >>"$GITHUB_PATH"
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
          git init --quiet
          git remote add server "$GUARD_SERVER"
          guard verify --remote server --junit | tee guard.xml
        shell: bash
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: guard
          path: guard.xml
