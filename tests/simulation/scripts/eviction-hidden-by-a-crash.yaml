# A crash hides whether the default statement was removed, so a stale read of it is no drift.
- {"weather":{"crash":5,"failedStatusWrite":15,"fresh":70,"lag":50,"seed":252,"throttle":10}}
- {"apply":["a/KmsKey/key",{"tags":{"team":"b"}}]}
- {"wait":1}
- {"apply":["a/KmsKey/key",{"enabled":false,"policy":{"Statement":[{"Action":"kms:*","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:root"},"Resource":"*","Sid":"Admin"}]}}]}
- {"wait":10}
- {"apply":["a/KmsKey/key",{"policy":{"Statement":[{"Action":"kms:*","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:root"},"Resource":"*","Sid":"Admin"}]}}]}
