# The Baseline stops selecting the namespace while reads do not show its tag yet, and the team's own tags fill the rest.
- {"weather":{"fresh":70,"lag":300}}
- {"apply":["b/Bucket/web",{"bucketName":"web","tags":{"t0":"x","t1":"x","t10":"x","t11":"x","t12":"x","t13":"x","t14":"x","t15":"x","t16":"x","t17":"x","t18":"x","t19":"x","t2":"x","t20":"x","t21":"x","t22":"x","t23":"x","t24":"x","t25":"x","t26":"x","t27":"x","t28":"x","t29":"x","t3":"x","t30":"x","t31":"x","t32":"x","t33":"x","t34":"x","t35":"x","t36":"x","t37":"x","t38":"x","t39":"x","t4":"x","t40":"x","t41":"x","t42":"x","t43":"x","t44":"x","t45":"x","t46":"x","t47":"x","t48":"x","t5":"x","t6":"x","t7":"x","t8":"x","t9":"x"}}]}
- {"apply":["a/KmsKey/key",{}]}
- {"wait":53}
- {"label":["b","other"]}
- {"apply":["/Baseline/main",{"enforced":{"bucket":{"encryption":{"kmsKeyRef":{"name":"key","namespace":"a"}},"logging":{"targetBucketRef":{"name":"logs","namespace":"a"}},"publicAccessBlock":{},"versioning":{"status":"Enabled"}},"tags":{"cost":"main"}},"mode":"Enforce","namespaces":["b"]}]}
- {"wait":4}
- {"apply":["a/Bucket/logs",{"bucketName":"logs","suspend":true}]}
- {"apply":["/Baseline/main",{"mode":"Enforce","namespaceSelector":{"matchLabels":{"tier":"app"}}}]}
