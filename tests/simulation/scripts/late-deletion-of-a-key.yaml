# An unanswered ScheduleKeyDeletion must not land after the next object has restored the key.
- {"weather":{"lag":10,"lateLanding":32,"seed":403}}
- {"apply":["a/KmsKey/key",{"deletionPolicy":"Delete","policy":{"Statement":[{"Action":"kms:*","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:root"},"Resource":"*","Sid":"Admin"}]}}]}
- {"wait":479}
- {"delete":"a/KmsKey/key"}
- {"wait":20}
- {"apply":["a/KmsKey/key",{}]}
