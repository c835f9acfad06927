name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95
      - run: scripts/release
      - run: gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md target/release-archives/*
        env:
          GH_TOKEN: ${{ github.token }}
