---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: baselines.aws.settle.dev
spec:
  group: aws.settle.dev
  names:
    categories:
    - settle
    kind: Baseline
    listKind: BaselineList
    plural: baselines
    singular: baseline
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.covered
      name: Covered
      type: integer
    - jsonPath: .status.inBreach
      name: In breach
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Defaults, settings, statements and limits for every object in some namespaces.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Defaults, settings, statements and limits for every object in some namespaces.
            properties:
              allowedRegions:
                description: "The regions in which resources may be created. Default: all."
                items:
                  maxLength: 32
                  pattern: ^[a-z]{2,4}(-[a-z]+)+-[0-9]+$
                  type: string
                maxItems: 64
                minItems: 1
                type: array
              bucketPolicy:
                description: Statements for the policy of every bucket.
                properties:
                  policy:
                    description: >-
                      A policy document, as in a BucketPolicy. Its placeholders cannot name other
                      objects.
                    x-kubernetes-preserve-unknown-fields: true
                  presets:
                    description: Presets, as in a BucketPolicy.
                    items:
                      enum:
                      - DenyInsecureTransport
                      - DenyOutsideOrganization
                      - DenyOtherKeys
                      - AcceptAccessLogs
                      - AcceptLoadBalancerLogs
                      - AcceptFlowLogs
                      type: string
                    maxItems: 16
                    type: array
                type: object
                x-kubernetes-map-type: atomic
              defaults:
                description: >-
                  What an object gets unless it declares its own. It does not apply under adopt
                  or observeOnly.
                properties:
                  bucket:
                    description: Settings for every bucket.
                    properties:
                      encryption:
                        description: Default encryption. As a default, it never replaces another KMS key.
                        properties:
                          blockedEncryptionTypes:
                            description: "Kinds of encryption that uploads may not use: [SSE-C], or [NONE] or [] to allow all. Left as it is unless given."
                            items:
                              enum:
                              - SSE-C
                              - NONE
                              type: string
                            maxItems: 1
                            type: array
                          bucketKeyEnabled:
                            description: "Use an S3 Bucket Key, which saves most calls to KMS. Default: false."
                            type: boolean
                          kmsKeyId:
                            description: >-
                              A key's ARN. S3 does not check it, and resolves an id or alias in each
                              uploader's own account.
                            maxLength: 2048
                            type: string
                          kmsKeyRef:
                            description: The KmsKey.
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                              namespace:
                                description: "The object's namespace. Default: that of the object which refers to it. Another one needs the target's sharedWith."
                                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                          sseAlgorithm:
                            description: "Default: aws:kms with a key, else AES256."
                            enum:
                            - AES256
                            - aws:kms
                            - aws:kms:dsse
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: give kmsKeyRef or kmsKeyId, not both
                          rule: "!(has(self.kmsKeyRef) && has(self.kmsKeyId))"
                        - message: "sseAlgorithm AES256 takes no key: remove the key, or use aws:kms"
                          rule: "!(has(self.sseAlgorithm) && self.sseAlgorithm == 'AES256' && (has(self.kmsKeyRef) || (has(self.kmsKeyId) && self.kmsKeyId != '')))"
                      logging:
                        description: Server access logging. The target itself does not get it.
                        properties:
                          grantAccess:
                            description: "Put the statement that S3 needs in the policy of the referenced Bucket. Default: true."
                            type: boolean
                          targetBucket:
                            description: >-
                              The name of a bucket that receives the logs. Settle does not write its policy;
                              see status.requiredStatements.
                            maxLength: 255
                            minLength: 3
                            type: string
                          targetBucketRef:
                            description: The Bucket that receives the logs. It must be in the same account and region.
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                              namespace:
                                description: "The object's namespace. Default: that of the object which refers to it. Another one needs the target's sharedWith."
                                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                          targetObjectKeyFormat:
                            description: "How the rest of their keys is laid out. Default: simplePrefix."
                            properties:
                              partitionedPrefix:
                                description: Keys are partitioned by account, region, bucket and date.
                                properties:
                                  partitionDateSource:
                                    description: "Which time gives the date. Default: EventTime."
                                    enum:
                                    - EventTime
                                    - DeliveryTime
                                    type: string
                                type: object
                              simplePrefix:
                                description: Keys are the prefix and a time. Write {}.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of simplePrefix and partitionedPrefix
                              rule: has(self.simplePrefix) != has(self.partitionedPrefix)
                          targetPrefix:
                            description: The start of the log files' keys.
                            maxLength: 1024
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: give targetBucketRef or targetBucket, not both
                          rule: "!(has(self.targetBucketRef) && has(self.targetBucket))"
                        - message: "give targetBucketRef or targetBucket; to turn logging off, write logging: {}"
                          rule: >-
                            has(self.targetBucketRef) || has(self.targetBucket) || !(has(self.targetPrefix)
                            || has(self.targetObjectKeyFormat))
                      objectOwnership:
                        description: Who owns uploaded objects, and whether ACLs apply.
                        enum:
                        - BucketOwnerEnforced
                        - BucketOwnerPreferred
                        - ObjectWriter
                        type: string
                      publicAccessBlock:
                        description: The public access block; {} is all four true.
                        properties:
                          blockPublicAcls:
                            description: "Refuse new public ACLs. Default: true."
                            type: boolean
                          blockPublicPolicy:
                            description: "Refuse public bucket policies. Default: true."
                            type: boolean
                          ignorePublicAcls:
                            description: "Ignore public ACLs that exist. Default: true."
                            type: boolean
                          restrictPublicBuckets:
                            description: "While the policy is public, admit only this account and AWS services. Default: true."
                            type: boolean
                        type: object
                      versioning:
                        description: Object versioning.
                        properties:
                          status:
                            description: >-
                              Enabled or Suspended. A bucket on which it was never enabled counts as
                              Suspended.
                            enum:
                            - Enabled
                            - Suspended
                            type: string
                        required:
                        - status
                        type: object
                    type: object
                  kmsKey:
                    description: Settings for every key.
                    properties:
                      enableKeyRotation:
                        description: Rotate the key material automatically, where the key can.
                        type: boolean
                      rotationPeriodInDays:
                        description: "Days between rotations. Default: 365."
                        format: int32
                        maximum: 2560
                        minimum: 90
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: "rotationPeriodInDays needs enableKeyRotation: true"
                      rule: "!has(self.rotationPeriodInDays) || (has(self.enableKeyRotation) && self.enableKeyRotation)"
                  tags:
                    additionalProperties:
                      maxLength: 256
                      type: string
                    description: Tags for every bucket, key and trail.
                    maxProperties: 40
                    type: object
                    x-kubernetes-validations:
                    - message: "tag keys under settle.dev/ and aws: are reserved: choose another key"
                      rule: self.all(k, !k.startsWith('settle.dev/') && !k.matches('^(?i)aws:'))
                    - message: a tag key has 1 to 128 characters
                      rule: self.all(k, size(k) >= 1 && size(k) <= 128)
                    - message: "a bucket's tags have only letters, digits, spaces and _ . : / = + @ -: remove the other characters"
                      rule: >-
                        self.all(k, !k.matches('[!-*,;<>?\\x5b-\\x5e\\x60\\x7b-\\x7e]') &&
                        !self[k].matches('[!-*,;<>?\\x5b-\\x5e\\x60\\x7b-\\x7e]'))
                type: object
                x-kubernetes-map-type: atomic
              deletionPolicy:
                default: Retain
                description: "What deleting this object does to its tags and statements: Retain (the default) or Delete. Settings always stay."
                enum:
                - Retain
                - Delete
                type: string
              enforced:
                description: >-
                  What an object gets whatever it declares. One that declares something else is
                  NotAllowed.
                properties:
                  bucket:
                    description: Settings for every bucket.
                    properties:
                      encryption:
                        description: Default encryption. As a default, it never replaces another KMS key.
                        properties:
                          blockedEncryptionTypes:
                            description: "Kinds of encryption that uploads may not use: [SSE-C], or [NONE] or [] to allow all. Left as it is unless given."
                            items:
                              enum:
                              - SSE-C
                              - NONE
                              type: string
                            maxItems: 1
                            type: array
                          bucketKeyEnabled:
                            description: "Use an S3 Bucket Key, which saves most calls to KMS. Default: false."
                            type: boolean
                          kmsKeyId:
                            description: >-
                              A key's ARN. S3 does not check it, and resolves an id or alias in each
                              uploader's own account.
                            maxLength: 2048
                            type: string
                          kmsKeyRef:
                            description: The KmsKey.
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                              namespace:
                                description: "The object's namespace. Default: that of the object which refers to it. Another one needs the target's sharedWith."
                                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                          sseAlgorithm:
                            description: "Default: aws:kms with a key, else AES256."
                            enum:
                            - AES256
                            - aws:kms
                            - aws:kms:dsse
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: give kmsKeyRef or kmsKeyId, not both
                          rule: "!(has(self.kmsKeyRef) && has(self.kmsKeyId))"
                        - message: "sseAlgorithm AES256 takes no key: remove the key, or use aws:kms"
                          rule: "!(has(self.sseAlgorithm) && self.sseAlgorithm == 'AES256' && (has(self.kmsKeyRef) || (has(self.kmsKeyId) && self.kmsKeyId != '')))"
                      logging:
                        description: Server access logging. The target itself does not get it.
                        properties:
                          grantAccess:
                            description: "Put the statement that S3 needs in the policy of the referenced Bucket. Default: true."
                            type: boolean
                          targetBucket:
                            description: >-
                              The name of a bucket that receives the logs. Settle does not write its policy;
                              see status.requiredStatements.
                            maxLength: 255
                            minLength: 3
                            type: string
                          targetBucketRef:
                            description: The Bucket that receives the logs. It must be in the same account and region.
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                              namespace:
                                description: "The object's namespace. Default: that of the object which refers to it. Another one needs the target's sharedWith."
                                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                          targetObjectKeyFormat:
                            description: "How the rest of their keys is laid out. Default: simplePrefix."
                            properties:
                              partitionedPrefix:
                                description: Keys are partitioned by account, region, bucket and date.
                                properties:
                                  partitionDateSource:
                                    description: "Which time gives the date. Default: EventTime."
                                    enum:
                                    - EventTime
                                    - DeliveryTime
                                    type: string
                                type: object
                              simplePrefix:
                                description: Keys are the prefix and a time. Write {}.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of simplePrefix and partitionedPrefix
                              rule: has(self.simplePrefix) != has(self.partitionedPrefix)
                          targetPrefix:
                            description: The start of the log files' keys.
                            maxLength: 1024
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: give targetBucketRef or targetBucket, not both
                          rule: "!(has(self.targetBucketRef) && has(self.targetBucket))"
                        - message: "give targetBucketRef or targetBucket; to turn logging off, write logging: {}"
                          rule: >-
                            has(self.targetBucketRef) || has(self.targetBucket) || !(has(self.targetPrefix)
                            || has(self.targetObjectKeyFormat))
                      objectOwnership:
                        description: Who owns uploaded objects, and whether ACLs apply.
                        enum:
                        - BucketOwnerEnforced
                        - BucketOwnerPreferred
                        - ObjectWriter
                        type: string
                      publicAccessBlock:
                        description: The public access block; {} is all four true.
                        properties:
                          blockPublicAcls:
                            description: "Refuse new public ACLs. Default: true."
                            type: boolean
                          blockPublicPolicy:
                            description: "Refuse public bucket policies. Default: true."
                            type: boolean
                          ignorePublicAcls:
                            description: "Ignore public ACLs that exist. Default: true."
                            type: boolean
                          restrictPublicBuckets:
                            description: "While the policy is public, admit only this account and AWS services. Default: true."
                            type: boolean
                        type: object
                      versioning:
                        description: Object versioning.
                        properties:
                          status:
                            description: >-
                              Enabled or Suspended. A bucket on which it was never enabled counts as
                              Suspended.
                            enum:
                            - Enabled
                            - Suspended
                            type: string
                        required:
                        - status
                        type: object
                    type: object
                  kmsKey:
                    description: Settings for every key.
                    properties:
                      enableKeyRotation:
                        description: Rotate the key material automatically, where the key can.
                        type: boolean
                      rotationPeriodInDays:
                        description: "Days between rotations. Default: 365."
                        format: int32
                        maximum: 2560
                        minimum: 90
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: "rotationPeriodInDays needs enableKeyRotation: true"
                      rule: "!has(self.rotationPeriodInDays) || (has(self.enableKeyRotation) && self.enableKeyRotation)"
                  tags:
                    additionalProperties:
                      maxLength: 256
                      type: string
                    description: Tags for every bucket, key and trail.
                    maxProperties: 40
                    type: object
                    x-kubernetes-validations:
                    - message: "tag keys under settle.dev/ and aws: are reserved: choose another key"
                      rule: self.all(k, !k.startsWith('settle.dev/') && !k.matches('^(?i)aws:'))
                    - message: a tag key has 1 to 128 characters
                      rule: self.all(k, size(k) >= 1 && size(k) <= 128)
                    - message: "a bucket's tags have only letters, digits, spaces and _ . : / = + @ -: remove the other characters"
                      rule: >-
                        self.all(k, !k.matches('[!-*,;<>?\\x5b-\\x5e\\x60\\x7b-\\x7e]') &&
                        !self[k].matches('[!-*,;<>?\\x5b-\\x5e\\x60\\x7b-\\x7e]'))
                type: object
                x-kubernetes-map-type: atomic
              exempt:
                description: The objects to which some of the above does not apply.
                items:
                  properties:
                    kind:
                      description: "The object's kind. Default: any."
                      enum:
                      - Bucket
                      - KmsKey
                      - OrgTrail
                      type: string
                    name:
                      description: The object's name. A Bucket's exemptions hold for its BucketPolicies too.
                      maxLength: 253
                      minLength: 1
                      type: string
                    namespace:
                      description: The object's namespace.
                      pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                      type: string
                    settings:
                      description: What does not apply to it, whether as a default or enforced.
                      items:
                        enum:
                        - versioning
                        - encryption
                        - publicAccessBlock
                        - objectOwnership
                        - logging
                        - rotation
                        - enableKeyRotation
                        - tags
                        - bucketPolicy
                        - allowedRegions
                        - trustedAccounts
                        type: string
                      maxItems: 16
                      minItems: 1
                      type: array
                  required:
                  - namespace
                  - name
                  - settings
                  type: object
                maxItems: 1000
                type: array
              mode:
                description: >-
                  Enforce, or Audit, which writes nothing and lists in each object's
                  status.warnings what Enforce would do.
                enum:
                - Enforce
                - Audit
                type: string
              namespaceSelector:
                description: The namespaces, by label. An empty selector selects all.
                properties:
                  matchExpressions:
                    description: Requirements that a namespace's labels must all meet.
                    items:
                      properties:
                        key:
                          description: The label's key.
                          type: string
                        operator:
                          description: How the label relates to the values.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: The values, for In and NotIn.
                          items:
                            type: string
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values; Exists and DoesNotExist take none
                        rule: >-
                          (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                          0)
                    maxItems: 64
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: Labels that a namespace must have.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              namespaces:
                description: The namespaces, by name.
                items:
                  pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                  type: string
                type: array
              onlyIn:
                description: >-
                  Cover only the resources in these accounts and regions. allowedRegions holds in
                  the other regions too.
                properties:
                  accounts:
                    description: "Account ids. Default: all."
                    items:
                      pattern: ^[0-9]{12}$
                      type: string
                    maxItems: 10000
                    minItems: 1
                    type: array
                  regions:
                    description: "Regions. Default: all."
                    items:
                      maxLength: 32
                      pattern: ^[a-z]{2,4}(-[a-z]+)+-[0-9]+$
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                type: object
                x-kubernetes-map-type: atomic
              trustedAccounts:
                description: "The accounts, beside a resource's own, that may get access to it or data from it. Default: no limit."
                items:
                  pattern: ^[0-9]{12}$
                  type: string
                maxItems: 10000
                type: array
            required:
            - mode
            type: object
            x-kubernetes-validations:
            - message: give exactly one of namespaces and namespaceSelector
              rule: has(self.namespaces) != has(self.namespaceSelector)
          status:
            default:
              observedGeneration: -1
            description: What Settle last read from AWS, and what it is waiting for.
            properties:
              conditions:
                description: Ready, and at most one of Reconciling and Stalled.
                items:
                  properties:
                    lastTransitionTime:
                      description: When the condition last changed between True and False.
                      format: date-time
                      type: string
                    message:
                      description: The cause, for people.
                      type: string
                    observedGeneration:
                      description: The generation that the condition describes.
                      format: int64
                      type: integer
                    reason:
                      description: The cause, in one word.
                      type: string
                    status:
                      description: True or False.
                      type: string
                    type:
                      description: Ready, Reconciling or Stalled.
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  - observedGeneration
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              covered:
                description: How many objects the Baseline covers.
                format: uint32
                minimum: 0
                type: integer
              inBreach:
                description: How many of them are in breach of it.
                format: uint32
                minimum: 0
                type: integer
              ledger:
                description: The controller's own records. Not a public interface.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              observedGeneration:
                default: -1
                description: >-
                  The generation that this status describes; -1 until the controller has seen the
                  object.
                format: int64
                type: integer
              pending:
                description: Each setting that is not yet confirmed.
                items:
                  properties:
                    message:
                      description: What AWS answered, what differs, and what a person could do.
                      type: string
                    reason:
                      description: The cause, in one word.
                      type: string
                    setting:
                      description: The setting that is awaited.
                      type: string
                    since:
                      description: Since when it has been pending for this cause.
                      format: date-time
                      type: string
                  required:
                  - setting
                  - reason
                  - since
                  - message
                  type: object
                type: array
              warnings:
                description: >-
                  What matches the spec but cannot work, as far as the objects at hand show, and
                  what a Baseline has to say. It does not affect Ready.
                items:
                  properties:
                    message:
                      description: Why not, and what a person could do.
                      type: string
                    setting:
                      description: The setting that cannot work.
                      type: string
                  required:
                  - setting
                  - message
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: "metadata.name has at most 100 characters, so that it fits in the owner tag: shorten it"
          rule: size(self.metadata.name) <= 100
    served: true
    storage: true
    subresources:
      status: {}
