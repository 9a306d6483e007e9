# The old object's unanswered DisableKey must not land after the next object has restored the key.
- {"weather":{"crash":3,"fresh":70,"lag":10,"lateLanding":24,"seed":471}}
- {"apply":["a/KmsKey/key",{"deletionPolicy":"Delete","enabled":false,"policy":{"Statement":[{"Action":"kms:*","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:root"},"Resource":"*","Sid":"Admin"}]}}]}
- {"wait":65}
- {"delete":"a/KmsKey/key"}
- {"wait":20}
- {"apply":["a/KmsKey/key",{"tags":{"team":"a"}}]}
- {"wait":40}
- {"apply":["a/KmsKey/key",{}]}
