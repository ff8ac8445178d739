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
      - uses: actions/upload-artifact@v6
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
      - uses: actions/upload-artifact@v6
        with:
          name: dist-source
          path: dist

  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup update stable
      - run: .ci/run

  # The crate goes first, so that nothing is published if it is refused. Either job can be rerun.
  crate:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [wheel, sdist, check]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      id-token: write # The registry must list this workflow as a trusted publisher.
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - name: Require the tag to name the version
        run: test "v$(cargo pkgid -p wordvec | sed 's/.*[#@]//')" = "$GITHUB_REF_NAME"
      # The first version is published by hand: only then can the crate have a trusted publisher.
      - name: See whether this version is published
        id: version
        run: |
          if ! cargo info --registry crates-io "wordvec@${GITHUB_REF_NAME#v}"; then
            echo "is_new=true" >> "$GITHUB_OUTPUT"
          fi
      - if: steps.version.outputs.is_new
        uses: rust-lang/crates-io-auth-action@v1
        id: crates
      - if: steps.version.outputs.is_new
        run: cargo publish --locked -p wordvec-kernels -p wordvec
        env:
          CARGO_REGISTRY_TOKEN: ${{ steps.crates.outputs.token }}

  pypi:
    needs: crate
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write # PyPI must list this workflow as a trusted publisher.
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: dist-*
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          skip-existing: true
