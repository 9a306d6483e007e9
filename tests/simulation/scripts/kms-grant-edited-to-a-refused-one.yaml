# The old version stays while KMS refuses the new one.
- apply: [a/KmsKey/key, {grants: [{name: app, granteePrincipal: "arn:aws:iam::111111111111:role/app", operations: [Decrypt]}]}]
- rest
- apply: [a/KmsKey/key, {grants: [{name: app, granteePrincipal: "arn:aws:iam::111111111111:role/misspelt", operations: [Decrypt]}]}]
- rest
- expect: [a/KmsKey/key, Rejected]
