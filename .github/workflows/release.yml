name: Release

on:
  push:
    tags: ["v*.*.*"]

permissions: {}

jobs:
  archives:
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          # The go command takes the version from the tag.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - run: make release
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md dist/*.tar.gz dist/checksums.txt
        env:
          GH_TOKEN: ${{ github.token }}

  images:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: make images
      - run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          for image in pawl-service pawl-worker; do
            name=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/$image:$GITHUB_REF_NAME
            docker tag "$image" "$name"
            docker push "$name"
          done
        env:
          TOKEN: ${{ github.token }}
