# Copy to .github/workflows/ in your own repository, and set the repository variable GHAIB_SOURCE
# to where pip can get ghaib, such as git+https://github.com/OWNER/ghaib@COMMIT. Pinning a commit
# keeps the rules the same from year to year. Each run downloads the venue's PDFs: to count titles
# and abstracts only, remove --full-text --yes.
name: Yearly language audit

on:
  schedule:
    - cron: "17 6 15 1 *" # 15 January, once last year's proceedings are in
  workflow_dispatch:

permissions:
  contents: write

jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install ghaib
        env:
          GHAIB_SOURCE: ${{ vars.GHAIB_SOURCE }}
        run: pip install "${GHAIB_SOURCE:?Set the repository variable GHAIB_SOURCE}"
      - name: Audit, and compare with the last saved audit
        run: |
          mkdir -p audits
          last=$(find audits -name '*.json' | sort | tail -n 1)
          ghaib audit run --language urdu --full-text --yes --out new.json --format markdown > new.md
          if [ -n "$last" ]; then
            ghaib audit diff "$last" new.json --format markdown > changes.md
            { cat changes.md; echo; } >> "$GITHUB_STEP_SUMMARY"
            mv changes.md "audits/$(date +%F)-changes.md"
          fi
          cat new.md >> "$GITHUB_STEP_SUMMARY"
          mv new.json "audits/$(date +%F).json"
          mv new.md "audits/$(date +%F).md"
      - name: Keep the audit
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git add audits
          git diff --cached --quiet || git commit -m "Add the audit of $(date +%F)"
          git push
