name: Masquerade audit
description: Fails the job if a multi-agent system's logs give its wiring away.
branding:
  icon: eye-off
  color: purple

inputs:
  logs:
    description: A file or a folder of logs.
    required: true
  team:
    description: The team's file, where the logs do not show who read whom.
  max-leak:
    description: The strength over which a finding fails the job.
    default: "0.6"
  baseline:
    description: The JSON or SARIF of an earlier audit, whose findings do not fail the job.
  sarif:
    description: Where to write the findings as SARIF. They name real edges and quote the logs.
    default: masquerade.sarif

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" key >> "$GITHUB_OUTPUT"'
    - uses: actions/cache@v4
      with:
        path: ~/.cache/masquerade
        key: masquerade-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.key }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" audit'
      env:
        LOGS: ${{ inputs.logs }}
        TEAM: ${{ inputs.team }}
        MAX_LEAK: ${{ inputs.max-leak }}
        BASELINE: ${{ inputs.baseline }}
        SARIF: ${{ inputs.sarif }}
