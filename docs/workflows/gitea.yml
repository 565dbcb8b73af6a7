# Fails when guard stops answering on the Gitea or Forgejo instance that hosts this repository.
# Save it as .gitea/workflows/guard.yml or .forgejo/workflows/guard.yml.
name: guard

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          # The probe is a push, so the token needs write access. It changes nothing.
          token: ${{ secrets.GUARD_PUSH_TOKEN }}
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
        run: guard verify --remote origin
