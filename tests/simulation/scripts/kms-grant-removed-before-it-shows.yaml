# Only its id can revoke a grant, so one that KMS does not list yet must not be forgotten.
- apply: [a/KmsKey/key, {}]
- rest
- weather: {lag: 300}
- apply: [a/KmsKey/key, {grants: [{name: app, granteePrincipal: "arn:aws:iam::111111111111:role/app", operations: [Decrypt]}]}]
- wait: 1
- apply: [a/KmsKey/key, {}]
