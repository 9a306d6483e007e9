apiVersion: v2
name: settle
description: A Kubernetes controller for S3 buckets, bucket policies, KMS keys and CloudTrail organization trails
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.29.0-0"  # the suffix admits versions such as v1.29.0-eks-1234
keywords: [aws, s3, kms, cloudtrail]
annotations:
  artifacthub.io/license: Apache-2.0
