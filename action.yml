name: Pawl
description: Judge a pull request by the project's own checks, and reject one that breaks or weakens a test.
branding:
  icon: check-circle
  color: green

inputs:
  folder:
    description: The project's folder in the repository.
    default: .
  require-proof:
    description: Set this to true to pass only a change that a test or a check shows to do something.
    default: "false"
  token:
    description: The token with which to read approvals and write the comment. The project's code never sees it.
    default: ${{ github.token }}

outputs:
  outcome:
    description: The outcome, such as verified, unproven or rejected.
    value: ${{ steps.judge.outputs.outcome }}
  sarif:
    description: The path of the result as a SARIF file.
    value: ${{ steps.judge.outputs.sarif }}

runs:
  using: composite
  steps:
    # The history must reach the merge base. No token is left in the repository's settings.
    - name: Check the repository out
      uses: actions/checkout@v5
      with:
        fetch-depth: 0
        submodules: recursive
        persist-credentials: false
        clean: false

    - name: Install Pawl
      id: install
      shell: bash
      run: '"$GITHUB_ACTION_PATH/deploy/action/install"'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}

    - name: Set the sandbox up
      shell: bash
      run: '"$GITHUB_ACTION_PATH/deploy/action/sandbox"'

    # Only a run on the default branch saves under this key, so no pull request's code has touched what it restores.
    - name: Restore the default branch's cache
      id: trusted
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.install.outputs.cache }}
        key: pawl-trusted-${{ runner.os }}-${{ runner.arch }}-${{ inputs.folder }}-${{ github.run_id }}
        restore-keys: pawl-trusted-${{ runner.os }}-${{ runner.arch }}-${{ inputs.folder }}-

    # Without that, a pull request keeps its own downloads. Its code cannot write to them, as it can to a build's cache.
    - name: Restore the pull request's downloads
      id: downloads
      if: github.event_name != 'push' && steps.trusted.outputs.cache-matched-key == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.install.outputs.cache }}/toolchains
        key: pawl-downloads-${{ runner.os }}-${{ runner.arch }}-${{ inputs.folder }}-${{ github.event.pull_request.base.sha }}

    - name: Judge the change
      id: judge
      shell: bash
      run: '"$PAWL" action --workspace "$FOLDER" --require-proof="$REQUIRE_PROOF"'
      env:
        PAWL: ${{ steps.install.outputs.program }}
        FOLDER: ${{ inputs.folder }}
        REQUIRE_PROOF: ${{ inputs.require-proof }}
        GH_TOKEN: ${{ inputs.token }}
        XDG_CACHE_HOME: ${{ runner.temp }}/pawl/cache
        PAWL_HOME: ${{ runner.temp }}/pawl/home

    # The step before fails for a push to any other branch.
    - name: Save the default branch's cache
      if: github.event_name == 'push'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.install.outputs.cache }}
        key: ${{ steps.trusted.outputs.cache-primary-key }}

    - name: Save the pull request's downloads
      if: >-
        !cancelled() && github.event_name == 'pull_request' &&
        steps.downloads.outcome == 'success' && steps.downloads.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.install.outputs.cache }}/toolchains
        key: ${{ steps.downloads.outputs.cache-primary-key }}
