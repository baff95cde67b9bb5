# This tries the Action in this repository on an example, and lets actionlint check how it is called.
name: Action

on:
  pull_request:
  pull_request_review:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          folder: examples/untidy
