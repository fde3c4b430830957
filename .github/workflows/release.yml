name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup default 1.95.0
      - run: cargo test --workspace --locked
      - run: cargo build --release --locked --package bugsift-cli
      - name: Gather the binary and its licences
        shell: bash
        run: |
          mkdir dist
          cp "target/release/bugsift${{ runner.os == 'Windows' && '.exe' || '' }}" dist/
          cp README.md LICENSE-* crates/text/data/WORDNET-LICENSE dist/
          tar -czf bugsift.tar.gz -C dist .
      - uses: actions/upload-artifact@v4
        with:
          name: bugsift-${{ runner.os }}-${{ runner.arch }}
          path: bugsift.tar.gz
