- id: settle-validate
  name: settle validate
  description: Check Settle's manifests, with the settle binary on PATH.
  entry: settle validate -f
  language: system
  files: \.(ya?ml|json)$
  # Otherwise pre-commit shares the files out among processes, and references between them would not resolve.
  require_serial: true
