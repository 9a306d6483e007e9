# The new owner removes the alias by which the key was found.
- apply: [a/KmsKey/key, {}]
- rest
- rebuild
- rest
- handOver: a/KmsKey/key
- rest
- expect: [a/KmsKey/key, NotOwned]
