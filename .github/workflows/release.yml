# Builds the wheels and the sdist on every push to main, and publishes them on a tag such as v0.1.0.
name: release

on:
  push:
    branches: [main]
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
          - { os: windows-11-arm, target: aarch64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --locked --out dist
      - name: Train with the wheel
        shell: bash
        run: |
          python -m pip install dist/*.whl
          python -m wordvec demo
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.target }}
          path: dist

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist-source
          path: dist

  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: .ci/run

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [wheel, sdist, check]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      id-token: write # Both registries must list this workflow as a trusted publisher.
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: dist-*
          path: dist
          merge-multiple: true
      - name: Require the tag to name the version
        run: test -f "dist/wordvec-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: pypa/gh-action-pypi-publish@release/v1
      - uses: rust-lang/crates-io-auth-action@v1
        id: crates
      - run: rustup update stable && cargo publish --locked -p wordvec
        env:
          CARGO_REGISTRY_TOKEN: ${{ steps.crates.outputs.token }}
