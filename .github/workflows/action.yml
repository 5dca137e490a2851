# Tries the audit's Action on the LangGraph example, which leaks.
name: Action

on:
  push:
    branches: [main]
    paths: [action.yml, scripts/action]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: first
        uses: ./
        continue-on-error: true
        with:
          logs: examples/langgraph/recorded/spans.otlp.json.gz
          sarif: known.sarif
      - name: The first audit must fail
        if: steps.first.outcome != 'failure'
        run: exit 1
      - name: With those findings as the baseline, it passes
        uses: ./
        with:
          logs: examples/langgraph/recorded/spans.otlp.json.gz
          baseline: known.sarif
