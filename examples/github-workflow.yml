# Copy to .github/workflows/kernels.yml, and put the owner of toofast's repository for OWNER.
name: Kernels

on:
  pull_request:
  push:
    branches: [main] # also fills the cache that pull requests read

permissions:
  contents: read
  security-events: write

jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/toofast@main
        with:
          manifests: kernels
      # Puts findings on the lines of the pull request. It needs code scanning.
      - if: ${{ !cancelled() && hashFiles('toofast-reports/findings.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: toofast-reports/findings.sarif
