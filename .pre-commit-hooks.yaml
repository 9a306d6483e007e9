- id: settle-validate
  name: settle validate
  description: Check Settle's manifests, with the settle binary on PATH.
  entry: settle validate -f
  language: system
  files: \.(ya?ml|json)$
  # One process sees all the files, so that references between them resolve.
  require_serial: true
