# A read from before the deletion must not confirm a restored key as enabled.
- {"weather":{"crash":2,"lag":50,"lateLanding":32,"lostReply":33,"seed":774}}
- {"apply":["a/KmsKey/key",{"deletionPolicy":"Delete","policy":{"Statement":[{"Action":"kms:*","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:root"},"Resource":"*","Sid":"Admin"}]}}]}
- {"wait":63}
- {"recreate":"a/KmsKey/key"}
- {"wait":754}
