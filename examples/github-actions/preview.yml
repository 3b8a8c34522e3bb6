# Copy to .github/workflows/. Keeps one comment on each pull request up to date with what it will do to the cluster.
# Whoever can run this can read the stack's secrets, the CA keys among them. GitHub gives forks' pull requests none.
name: Cluster preview

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: preview-${{ github.event.pull_request.number }}

jobs:
  plan:
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: pulumi/actions@v6
      - run: npm ci

      # A failed preview still writes its errors, and the plan fails for it.
      - name: Preview
        env:
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
        run: pulumi preview --stack prod --json >preview.json || true

      - name: Plan
        run: npx --no kubestrap plan preview.json --fail-on remove,delete,data-loss >plan.md

      - name: Comment
        if: ${{ !cancelled() && hashFiles('plan.md') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          [ -s plan.md ] || echo "### kubestrap: The preview did not run. See the job's log." >plan.md
          gh pr comment "$NUMBER" --edit-last --create-if-none --body-file plan.md
