# Generated from charts/settle by: UPDATE=1 ./dev test --test repository
---
# Source: settle/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: awsaccounts.aws.settle.dev
spec:
  group: aws.settle.dev
  names:
    categories:
    - settle
    kind: AwsAccount
    listKind: AwsAccountList
    plural: awsaccounts
    singular: awsaccount
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.accountId
      name: Account
      type: string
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
        description: An IAM role that Settle assumes, and the namespaces that may
          use it.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: An IAM role that Settle assumes, and the namespaces that
              may use it.
            properties:
              allowAdoption:
                description: Let objects take over existing resources in this account
                  with adopt.
                type: boolean
              externalId:
                description: The external id that the roles' trust policies ask for.
                maxLength: 1224
                minLength: 2
                pattern: ^[a-zA-Z0-9_+=,.@:/-]*$
                type: string
              namespaceSelector:
                description: Selects by label the namespaces that may use this account.
                  An empty selector selects all.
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
                      - message: In and NotIn need values; Exists and DoesNotExist
                          take none
                        rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                          && size(self.values) > 0)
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
                description: The namespaces that may use this account. Without this
                  or namespaceSelector, none may.
                items:
                  type: string
                type: array
              readOnlyRoleArn:
                description: The role that plan, import and inventory assume instead,
                  in the same account. The controller never does.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: readOnlyRoleArn must look like arn:aws:iam::123456789012:role/name
                  rule: self.matches('^arn:[a-z-]+:iam::[0-9]{12}:role/.+$')
              region:
                description: 'The region of objects that name none. Default: the controller''s.'
                maxLength: 32
                pattern: ^[a-z]{2,4}(-[a-z]+)+-[0-9]+$
                type: string
              roleArn:
                description: The role to assume.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: roleArn must look like arn:aws:iam::123456789012:role/name
                  rule: self.matches('^arn:[a-z-]+:iam::[0-9]{12}:role/.+$')
            required:
            - roleArn
            type: object
            x-kubernetes-validations:
            - message: give namespaces or namespaceSelector, not both
              rule: '!(has(self.namespaces) && has(self.namespaceSelector))'
          status:
            default:
              observedGeneration: -1
            description: What Settle last read from AWS, and what it is waiting for.
            properties:
              accountId:
                description: The account that Settle calls AWS as.
                type: string
              conditions:
                description: Ready, and at most one of Reconciling and Stalled.
                items:
                  properties:
                    lastTransitionTime:
                      description: When the condition last changed between True and
                        False.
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
              observedGeneration:
                default: -1
                description: The generation that this status describes; -1 until the
                  controller has seen the object.
                format: int64
                type: integer
              pending:
                description: Each setting that is not yet confirmed.
                items:
                  properties:
                    message:
                      description: What AWS answered, what differs, and what a person
                        could do.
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
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name has at most 100 characters, so that it fits in the
            owner tag: shorten it'
          rule: size(self.metadata.name) <= 100
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: settle/templates/crds.yaml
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
        description: Defaults, settings, statements and limits for every object in
          some namespaces.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Defaults, settings, statements and limits for every object
              in some namespaces.
            properties:
              allowedRegions:
                description: 'The regions in which resources may be created. Default:
                  all.'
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
                    description: A policy document, as in a BucketPolicy. Its placeholders
                      cannot name other objects.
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
                description: What an object gets unless it declares its own. It does
                  not apply under adopt or observeOnly.
                properties:
                  bucket:
                    description: Settings for every bucket.
                    properties:
                      encryption:
                        description: Default encryption. As a default, it never replaces
                          another KMS key.
                        properties:
                          blockedEncryptionTypes:
                            description: 'Kinds of encryption that uploads may not
                              use: [SSE-C], or [NONE] or [] to allow all. Left as
                              it is unless given.'
                            items:
                              enum:
                              - SSE-C
                              - NONE
                              type: string
                            maxItems: 1
                            type: array
                          bucketKeyEnabled:
                            description: 'Use an S3 Bucket Key, which saves most calls
                              to KMS. Default: false.'
                            type: boolean
                          kmsKeyId:
                            description: A key's ARN. S3 does not check it, and resolves
                              an id or alias in each uploader's own account.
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
                                description: 'The object''s namespace. Default: that
                                  of the object which refers to it. Another one needs
                                  the target''s sharedWith.'
                                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                          sseAlgorithm:
                            description: 'Default: aws:kms with a key, else AES256.'
                            enum:
                            - AES256
                            - aws:kms
                            - aws:kms:dsse
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: give kmsKeyRef or kmsKeyId, not both
                          rule: '!(has(self.kmsKeyRef) && has(self.kmsKeyId))'
                        - message: 'sseAlgorithm AES256 takes no key: remove the key,
                            or use aws:kms'
                          rule: '!(has(self.sseAlgorithm) && self.sseAlgorithm ==
                            ''AES256'' && (has(self.kmsKeyRef) || (has(self.kmsKeyId)
                            && self.kmsKeyId != '''')))'
                      logging:
                        description: Server access logging. The target itself does
                          not get it.
                        properties:
                          grantAccess:
                            description: 'Put the statement that S3 needs in the policy
                              of the referenced Bucket. Default: true.'
                            type: boolean
                          targetBucket:
                            description: The name of a bucket that receives the logs.
                              Settle does not write its policy; see status.requiredStatements.
                            maxLength: 255
                            minLength: 3
                            type: string
                          targetBucketRef:
                            description: The Bucket that receives the logs. It must
                              be in the same account and region.
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                              namespace:
                                description: 'The object''s namespace. Default: that
                                  of the object which refers to it. Another one needs
                                  the target''s sharedWith.'
                                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                          targetObjectKeyFormat:
                            description: 'How the rest of their keys is laid out.
                              Default: simplePrefix.'
                            properties:
                              partitionedPrefix:
                                description: Keys are partitioned by account, region,
                                  bucket and date.
                                properties:
                                  partitionDateSource:
                                    description: 'Which time gives the date. Default:
                                      EventTime.'
                                    enum:
                                    - EventTime
                                    - DeliveryTime
                                    type: string
                                type: object
                              simplePrefix:
                                description: Keys are the prefix and a time. Write
                                  {}.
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
                          rule: '!(has(self.targetBucketRef) && has(self.targetBucket))'
                        - message: 'give targetBucketRef or targetBucket; to turn
                            logging off, write logging: {}'
                          rule: has(self.targetBucketRef) || has(self.targetBucket)
                            || !(has(self.targetPrefix) || has(self.targetObjectKeyFormat))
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
                            description: 'Refuse new public ACLs. Default: true.'
                            type: boolean
                          blockPublicPolicy:
                            description: 'Refuse public bucket policies. Default:
                              true.'
                            type: boolean
                          ignorePublicAcls:
                            description: 'Ignore public ACLs that exist. Default:
                              true.'
                            type: boolean
                          restrictPublicBuckets:
                            description: 'While the policy is public, admit only this
                              account and AWS services. Default: true.'
                            type: boolean
                        type: object
                      versioning:
                        description: Object versioning.
                        properties:
                          status:
                            description: Enabled or Suspended. A bucket on which it
                              was never enabled counts as Suspended.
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
                        description: Rotate the key material automatically, where
                          the key can.
                        type: boolean
                      rotationPeriodInDays:
                        description: 'Days between rotations. Default: 365.'
                        format: int32
                        maximum: 2560
                        minimum: 90
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: 'rotationPeriodInDays needs enableKeyRotation: true'
                      rule: '!has(self.rotationPeriodInDays) || (has(self.enableKeyRotation)
                        && self.enableKeyRotation)'
                  tags:
                    additionalProperties:
                      maxLength: 256
                      type: string
                    description: Tags for every bucket, key and trail.
                    maxProperties: 40
                    type: object
                    x-kubernetes-validations:
                    - message: 'tag keys under settle.dev/ and aws: are reserved:
                        choose another key'
                      rule: self.all(k, !k.startsWith('settle.dev/') && !k.matches('^(?i)aws:'))
                    - message: a tag key has 1 to 128 characters
                      rule: self.all(k, size(k) >= 1 && size(k) <= 128)
                    - message: 'a bucket''s tags have only letters, digits, spaces
                        and _ . : / = + @ -: remove the other characters'
                      rule: self.all(k, !k.matches('[!-*,;<>?\\x5b-\\x5e\\x60\\x7b-\\x7e]')
                        && !self[k].matches('[!-*,;<>?\\x5b-\\x5e\\x60\\x7b-\\x7e]'))
                type: object
                x-kubernetes-map-type: atomic
              deletionPolicy:
                default: Retain
                description: 'What deleting this object does to its tags and statements:
                  Retain (the default) or Delete. Settings always stay.'
                enum:
                - Retain
                - Delete
                type: string
              enforced:
                description: What an object gets whatever it declares. One that declares
                  something else is NotAllowed.
                properties:
                  bucket:
                    description: Settings for every bucket.
                    properties:
                      encryption:
                        description: Default encryption. As a default, it never replaces
                          another KMS key.
                        properties:
                          blockedEncryptionTypes:
                            description: 'Kinds of encryption that uploads may not
                              use: [SSE-C], or [NONE] or [] to allow all. Left as
                              it is unless given.'
                            items:
                              enum:
                              - SSE-C
                              - NONE
                              type: string
                            maxItems: 1
                            type: array
                          bucketKeyEnabled:
                            description: 'Use an S3 Bucket Key, which saves most calls
                              to KMS. Default: false.'
                            type: boolean
                          kmsKeyId:
                            description: A key's ARN. S3 does not check it, and resolves
                              an id or alias in each uploader's own account.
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
                                description: 'The object''s namespace. Default: that
                                  of the object which refers to it. Another one needs
                                  the target''s sharedWith.'
                                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                          sseAlgorithm:
                            description: 'Default: aws:kms with a key, else AES256.'
                            enum:
                            - AES256
                            - aws:kms
                            - aws:kms:dsse
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: give kmsKeyRef or kmsKeyId, not both
                          rule: '!(has(self.kmsKeyRef) && has(self.kmsKeyId))'
                        - message: 'sseAlgorithm AES256 takes no key: remove the key,
                            or use aws:kms'
                          rule: '!(has(self.sseAlgorithm) && self.sseAlgorithm ==
                            ''AES256'' && (has(self.kmsKeyRef) || (has(self.kmsKeyId)
                            && self.kmsKeyId != '''')))'
                      logging:
                        description: Server access logging. The target itself does
                          not get it.
                        properties:
                          grantAccess:
                            description: 'Put the statement that S3 needs in the policy
                              of the referenced Bucket. Default: true.'
                            type: boolean
                          targetBucket:
                            description: The name of a bucket that receives the logs.
                              Settle does not write its policy; see status.requiredStatements.
                            maxLength: 255
                            minLength: 3
                            type: string
                          targetBucketRef:
                            description: The Bucket that receives the logs. It must
                              be in the same account and region.
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                              namespace:
                                description: 'The object''s namespace. Default: that
                                  of the object which refers to it. Another one needs
                                  the target''s sharedWith.'
                                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                          targetObjectKeyFormat:
                            description: 'How the rest of their keys is laid out.
                              Default: simplePrefix.'
                            properties:
                              partitionedPrefix:
                                description: Keys are partitioned by account, region,
                                  bucket and date.
                                properties:
                                  partitionDateSource:
                                    description: 'Which time gives the date. Default:
                                      EventTime.'
                                    enum:
                                    - EventTime
                                    - DeliveryTime
                                    type: string
                                type: object
                              simplePrefix:
                                description: Keys are the prefix and a time. Write
                                  {}.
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
                          rule: '!(has(self.targetBucketRef) && has(self.targetBucket))'
                        - message: 'give targetBucketRef or targetBucket; to turn
                            logging off, write logging: {}'
                          rule: has(self.targetBucketRef) || has(self.targetBucket)
                            || !(has(self.targetPrefix) || has(self.targetObjectKeyFormat))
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
                            description: 'Refuse new public ACLs. Default: true.'
                            type: boolean
                          blockPublicPolicy:
                            description: 'Refuse public bucket policies. Default:
                              true.'
                            type: boolean
                          ignorePublicAcls:
                            description: 'Ignore public ACLs that exist. Default:
                              true.'
                            type: boolean
                          restrictPublicBuckets:
                            description: 'While the policy is public, admit only this
                              account and AWS services. Default: true.'
                            type: boolean
                        type: object
                      versioning:
                        description: Object versioning.
                        properties:
                          status:
                            description: Enabled or Suspended. A bucket on which it
                              was never enabled counts as Suspended.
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
                        description: Rotate the key material automatically, where
                          the key can.
                        type: boolean
                      rotationPeriodInDays:
                        description: 'Days between rotations. Default: 365.'
                        format: int32
                        maximum: 2560
                        minimum: 90
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: 'rotationPeriodInDays needs enableKeyRotation: true'
                      rule: '!has(self.rotationPeriodInDays) || (has(self.enableKeyRotation)
                        && self.enableKeyRotation)'
                  tags:
                    additionalProperties:
                      maxLength: 256
                      type: string
                    description: Tags for every bucket, key and trail.
                    maxProperties: 40
                    type: object
                    x-kubernetes-validations:
                    - message: 'tag keys under settle.dev/ and aws: are reserved:
                        choose another key'
                      rule: self.all(k, !k.startsWith('settle.dev/') && !k.matches('^(?i)aws:'))
                    - message: a tag key has 1 to 128 characters
                      rule: self.all(k, size(k) >= 1 && size(k) <= 128)
                    - message: 'a bucket''s tags have only letters, digits, spaces
                        and _ . : / = + @ -: remove the other characters'
                      rule: self.all(k, !k.matches('[!-*,;<>?\\x5b-\\x5e\\x60\\x7b-\\x7e]')
                        && !self[k].matches('[!-*,;<>?\\x5b-\\x5e\\x60\\x7b-\\x7e]'))
                type: object
                x-kubernetes-map-type: atomic
              exempt:
                description: The objects to which some of the above does not apply.
                items:
                  properties:
                    kind:
                      description: 'The object''s kind. Default: any.'
                      enum:
                      - Bucket
                      - KmsKey
                      - OrgTrail
                      type: string
                    name:
                      description: The object's name. A Bucket's exemptions hold for
                        its BucketPolicies too.
                      maxLength: 253
                      minLength: 1
                      type: string
                    namespace:
                      description: The object's namespace.
                      pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                      type: string
                    settings:
                      description: What does not apply to it, whether as a default
                        or enforced.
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
                description: Enforce, or Audit, which writes nothing and lists in
                  each object's status.warnings what Enforce would do.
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
                      - message: In and NotIn need values; Exists and DoesNotExist
                          take none
                        rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                          && size(self.values) > 0)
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
                description: Cover only the resources in these accounts and regions.
                  allowedRegions holds in the other regions too.
                properties:
                  accounts:
                    description: 'Account ids. Default: all.'
                    items:
                      pattern: ^[0-9]{12}$
                      type: string
                    maxItems: 10000
                    minItems: 1
                    type: array
                  regions:
                    description: 'Regions. Default: all.'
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
                description: 'The accounts, beside a resource''s own, that may get
                  access to it or data from it. Default: no limit.'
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
                      description: When the condition last changed between True and
                        False.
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
                description: The generation that this status describes; -1 until the
                  controller has seen the object.
                format: int64
                type: integer
              pending:
                description: Each setting that is not yet confirmed.
                items:
                  properties:
                    message:
                      description: What AWS answered, what differs, and what a person
                        could do.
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
                description: What matches the spec but cannot work, as far as the
                  objects at hand show, and what a Baseline has to say. It does not
                  affect Ready.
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
        - message: 'metadata.name has at most 100 characters, so that it fits in the
            owner tag: shorten it'
          rule: size(self.metadata.name) <= 100
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: settle/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: bucketpolicies.aws.settle.dev
spec:
  group: aws.settle.dev
  names:
    categories:
    - settle
    kind: BucketPolicy
    listKind: BucketPolicyList
    plural: bucketpolicies
    shortNames:
    - s3policy
    singular: bucketpolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.bucketName
      name: Bucket
      type: string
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
        description: Statements in the policy of a Bucket. Several BucketPolicies
          may name one bucket.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            anyOf:
            - required:
              - policy
            - required:
              - presets
            - required:
              - allow
            description: Statements in the policy of a Bucket. Several BucketPolicies
              may name one bucket.
            properties:
              allow:
                description: Access for IAM principals. Settle also writes what they
                  need in the policies of the bucket's keys in this namespace.
                items:
                  properties:
                    access:
                      description: Read lists and gets objects and their versions.
                        Write puts and deletes objects, but no old version.
                      enum:
                      - Read
                      - Write
                      - ReadWrite
                      type: string
                    prefix:
                      description: 'The start of the objects'' keys, as plain text.
                        Default: the whole bucket.'
                      maxLength: 1024
                      type: string
                      x-kubernetes-validations:
                      - message: 'prefix is the plain start of a key, and takes no
                          wildcard: remove the *'
                        rule: '!self.endsWith(''*'')'
                    principals:
                      description: The ARNs of roles, users or accounts' roots. They
                        may hold $(partition) and $(accountId).
                      items:
                        maxLength: 700
                        pattern: ^arn:([a-z-]+|[$][(]partition[)]):(iam|sts)::([0-9]{12}|[$][(]accountId[)]):(root|(role|user|assumed-role)/[^*?
                          ]+)$
                        type: string
                      maxItems: 64
                      minItems: 1
                      type: array
                  required:
                  - principals
                  - access
                  type: object
                maxItems: 64
                type: array
              bucketRef:
                description: The Bucket, in this namespace. Fixed at creation.
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
                x-kubernetes-map-type: atomic
              bypassPolicyLockoutSafetyCheck:
                description: Write a Deny even if it locks Settle out of the bucket.
                  Only the account's root user can then remove it.
                type: boolean
              deletionPolicy:
                default: Delete
                description: 'What deleting this object does to its statements: Delete
                  (the default) or Retain.'
                enum:
                - Retain
                - Delete
                type: string
              exclusive:
                description: Remove statements that no object declares, instead of
                  reporting them. Grants are kept.
                type: boolean
              policy:
                description: The policy document, as a YAML object or a string of
                  JSON. Its strings may hold placeholders such as $(bucketArn). Give
                  at least one of policy, presets and allow.
                x-kubernetes-preserve-unknown-fields: true
              presets:
                description: Statements that Settle writes for you, by name. Several
                  objects may name the same preset.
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
              suspend:
                description: Do nothing until this is unset.
                type: boolean
            required:
            - bucketRef
            type: object
            x-kubernetes-validations:
            - message: 'bucketRef is fixed at creation: restore it, or create a new
                object'
              rule: has(self.bucketRef) == has(oldSelf.bucketRef) && (!has(self.bucketRef)
                || self.bucketRef == oldSelf.bucketRef)
          status:
            default:
              observedGeneration: -1
            description: What Settle last read from AWS, and what it is waiting for.
            properties:
              accountId:
                description: The account that Settle calls AWS as.
                type: string
              breaches:
                description: The Baselines that the object is in breach of.
                items:
                  type: string
                type: array
              bucketName:
                description: The bucket's name in S3.
                type: string
              conditions:
                description: Ready, and at most one of Reconciling and Stalled.
                items:
                  properties:
                    lastTransitionTime:
                      description: When the condition last changed between True and
                        False.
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
              ledger:
                description: The controller's own records. Not a public interface.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              observedGeneration:
                default: -1
                description: The generation that this status describes; -1 until the
                  controller has seen the object.
                format: int64
                type: integer
              pending:
                description: Each setting that is not yet confirmed.
                items:
                  properties:
                    message:
                      description: What AWS answered, what differs, and what a person
                        could do.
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
              region:
                description: The region that Settle calls AWS in.
                type: string
              requiredStatements:
                description: Statements that this object needs in policies which Settle
                  does not write.
                items:
                  properties:
                    resource:
                      description: The ARN of the bucket or key whose policy needs
                        them.
                      type: string
                    setting:
                      description: The setting that needs them.
                      type: string
                    statements:
                      description: A JSON list of statements, ready to paste.
                      type: string
                  required:
                  - resource
                  - statements
                  type: object
                type: array
              undeclaredStatements:
                description: Statements in the bucket's policy that no object declares,
                  by Sid or else by a hash of their content.
                items:
                  type: string
                type: array
              warnings:
                description: What matches the spec but cannot work, as far as the
                  objects at hand show, and what a Baseline has to say. It does not
                  affect Ready.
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
        - message: 'metadata.name has at most 100 characters, so that it fits in the
            owner tag: shorten it'
          rule: size(self.metadata.name) <= 100
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: settle/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: buckets.aws.settle.dev
spec:
  group: aws.settle.dev
  names:
    categories:
    - settle
    kind: Bucket
    listKind: BucketList
    plural: buckets
    shortNames:
    - s3bucket
    singular: bucket
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.bucketName
      name: Bucket
      type: string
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
        description: An S3 bucket. A setting that was never declared is left alone.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: An S3 bucket. A setting that was never declared is left alone.
            properties:
              abac:
                description: Attribute-based access control, under which policies
                  can test the bucket's tags. Removing this field disables it.
                properties:
                  status:
                    description: Enabled or Disabled.
                    enum:
                    - Enabled
                    - Disabled
                    type: string
                required:
                - status
                type: object
                x-kubernetes-map-type: atomic
              accelerate:
                description: Transfer Acceleration.
                properties:
                  status:
                    description: Enabled or Suspended. A bucket on which it was never
                      enabled counts as Suspended.
                    enum:
                    - Enabled
                    - Suspended
                    type: string
                required:
                - status
                type: object
                x-kubernetes-map-type: atomic
              accountRef:
                description: 'The AwsAccount to act in. Default: the controller''s
                  own identity. Fixed at creation.'
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
                x-kubernetes-map-type: atomic
              acl:
                description: The bucket's whole ACL. Unless it is private, it needs
                  an objectOwnership that allows ACLs. Removing this field makes it
                  private.
                properties:
                  canned:
                    description: One of S3's canned ACLs.
                    enum:
                    - private
                    - public-read
                    - public-read-write
                    - authenticated-read
                    - log-delivery-write
                    type: string
                  grants:
                    description: Every grant besides the owner's FULL_CONTROL, which
                      Settle always adds.
                    items:
                      properties:
                        grantee:
                          description: Who gets the permission.
                          properties:
                            id:
                              description: An account's canonical user id, which is
                                not its account id.
                              maxLength: 128
                              pattern: ^[0-9a-f]{64,128}$
                              type: string
                            uri:
                              description: One of S3's groups.
                              enum:
                              - http://acs.amazonaws.com/groups/global/AllUsers
                              - http://acs.amazonaws.com/groups/global/AuthenticatedUsers
                              - http://acs.amazonaws.com/groups/s3/LogDelivery
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: give exactly one of id and uri
                            rule: has(self.id) != has(self.uri)
                        permission:
                          description: READ lists the objects and WRITE adds some.
                            READ_ACP and WRITE_ACP are about the ACL itself.
                          enum:
                          - FULL_CONTROL
                          - READ
                          - READ_ACP
                          - WRITE
                          - WRITE_ACP
                          type: string
                      required:
                      - grantee
                      - permission
                      type: object
                    maxItems: 99
                    type: array
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: give exactly one of canned and grants
                  rule: has(self.canned) != has(self.grants)
              adopt:
                description: Take over a resource that exists. Never creates one,
                  and applies no defaults.
                type: boolean
              analytics:
                description: Storage class analyses. Entries with other ids are left
                  alone.
                items:
                  properties:
                    filter:
                      description: 'The objects to analyse. Default: all.'
                      properties:
                        prefix:
                          description: The start of the objects' keys.
                          maxLength: 1024
                          type: string
                        tags:
                          additionalProperties:
                            type: string
                          description: Tags that the objects must all have.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    grantAccess:
                      description: 'Put the statements that S3 needs for the export
                        in the policies of the referenced Bucket and of its key. Default:
                        false.'
                      type: boolean
                    id:
                      description: Its name, unique in the bucket.
                      maxLength: 64
                      pattern: ^[a-zA-Z0-9._-]+$
                      type: string
                    storageClassAnalysis:
                      description: What is done with the analysis.
                      properties:
                        dataExport:
                          description: Export it daily.
                          properties:
                            destination:
                              description: Where it goes.
                              properties:
                                s3BucketDestination:
                                  description: A bucket in the same region, whose
                                    policy must let S3 write to it; see grantAccess.
                                  properties:
                                    bucket:
                                      description: The name or ARN of a bucket.
                                      maxLength: 2048
                                      minLength: 3
                                      type: string
                                    bucketAccountId:
                                      description: The id of the account that must
                                        own that bucket.
                                      pattern: ^[0-9]{12}$
                                      type: string
                                    bucketRef:
                                      description: The Bucket that receives the reports.
                                      properties:
                                        name:
                                          description: The object's name.
                                          maxLength: 253
                                          minLength: 1
                                          type: string
                                        namespace:
                                          description: 'The object''s namespace. Default:
                                            that of the object which refers to it.
                                            Another one needs the target''s sharedWith.'
                                          pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                          type: string
                                      required:
                                      - name
                                      type: object
                                    format:
                                      description: 'Default: CSV.'
                                      enum:
                                      - CSV
                                      type: string
                                    prefix:
                                      description: The start of the exports' keys.
                                      maxLength: 1024
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: give exactly one of bucketRef and bucket
                                    rule: has(self.bucketRef) != has(self.bucket)
                              required:
                              - s3BucketDestination
                              type: object
                            outputSchemaVersion:
                              description: 'Default: V_1.'
                              enum:
                              - V_1
                              type: string
                          required:
                          - destination
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                  required:
                  - id
                  type: object
                maxItems: 1000
                nullable: true
                type: array
                x-kubernetes-list-map-keys:
                - id
                x-kubernetes-list-type: map
              bucketName:
                description: The bucket's whole name. One that ends in -ACCOUNT-REGION-an
                  is made in the account's own namespace. Under adopt or observeOnly
                  it may follow S3's older, looser rules. Fixed at creation.
                maxLength: 255
                minLength: 3
                type: string
                x-kubernetes-validations:
                - message: bucketName is a name of letters, digits, dots and hyphens,
                    not an ARN or a URL
                  rule: self.matches('^[a-zA-Z0-9._-]+$')
                - message: bucketName must not look like an IP address
                  rule: '!self.matches(''^[0-9]+([.][0-9]+){3}$'')'
                - message: 'S3 reserves names that end in -s3alias, --ol-s3, .mrap,
                    --x-s3 or --table-s3: choose another bucketName'
                  rule: '!self.matches(''(-s3alias|--ol-s3|[.]mrap|--x-s3|--table-s3)$'')'
              bucketNamePrefix:
                description: 'The start of the bucket''s name; 12 hex digits follow,
                  the same ones in a rebuilt cluster. Default: metadata.name and a
                  hyphen. Fixed at creation.'
                maxLength: 51
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: bucketNamePrefix has lower-case letters, digits, single
                    dots and hyphens, and starts with a letter or digit
                  rule: self.matches('^[a-z0-9][a-z0-9.-]*$') && !self.contains('..')
                - message: 'S3 reserves names that start with xn--, sthree- or amzn-s3-demo-:
                    choose another bucketNamePrefix'
                  rule: '!self.matches(''^(xn--|sthree-|amzn-s3-demo-)'')'
              cors:
                description: All of the bucket's CORS rules.
                properties:
                  rules:
                    description: The rules, of which the first that matches applies.
                      An empty list declares that there are none.
                    items:
                      properties:
                        allowedHeaders:
                          description: The headers that a preflight request may ask
                            for, each with at most one *.
                          items:
                            pattern: ^[^*]*\*?[^*]*$
                            type: string
                          type: array
                        allowedMethods:
                          description: The methods that the origins may use.
                          items:
                            enum:
                            - GET
                            - PUT
                            - POST
                            - DELETE
                            - HEAD
                            type: string
                          minItems: 1
                          type: array
                        allowedOrigins:
                          description: The origins, each with at most one *.
                          items:
                            pattern: ^[^*]*\*?[^*]*$
                            type: string
                          minItems: 1
                          type: array
                        exposeHeaders:
                          description: The response headers that scripts may read.
                          items:
                            type: string
                          type: array
                        id:
                          description: A label for people.
                          maxLength: 255
                          type: string
                        maxAgeSeconds:
                          description: How long a browser may cache the preflight
                            response.
                          format: int32
                          type: integer
                      required:
                      - allowedMethods
                      - allowedOrigins
                      type: object
                    maxItems: 100
                    type: array
                type: object
                x-kubernetes-map-type: atomic
              deletionPolicy:
                default: Retain
                description: 'What deleting this object does in AWS: Retain (the default)
                  or Delete.'
                enum:
                - Retain
                - Delete
                type: string
              encryption:
                description: Default encryption of new objects. Removing this field
                  leaves it as it is.
                properties:
                  blockedEncryptionTypes:
                    description: 'Kinds of encryption that uploads may not use: [SSE-C],
                      or [NONE] or [] to allow all. Left as it is unless given.'
                    items:
                      enum:
                      - SSE-C
                      - NONE
                      type: string
                    maxItems: 1
                    type: array
                  bucketKeyEnabled:
                    description: 'Use an S3 Bucket Key, which saves most calls to
                      KMS. Default: false.'
                    type: boolean
                  kmsKeyId:
                    description: A key's ARN. S3 does not check it, and resolves an
                      id or alias in each uploader's own account.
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
                        description: 'The object''s namespace. Default: that of the
                          object which refers to it. Another one needs the target''s
                          sharedWith.'
                        pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  sseAlgorithm:
                    description: 'Default: aws:kms with a key, else AES256.'
                    enum:
                    - AES256
                    - aws:kms
                    - aws:kms:dsse
                    type: string
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: give kmsKeyRef or kmsKeyId, not both
                  rule: '!(has(self.kmsKeyRef) && has(self.kmsKeyId))'
                - message: 'sseAlgorithm AES256 takes no key: remove the key, or use
                    aws:kms'
                  rule: '!(has(self.sseAlgorithm) && self.sseAlgorithm == ''AES256''
                    && (has(self.kmsKeyRef) || (has(self.kmsKeyId) && self.kmsKeyId
                    != '''')))'
              exportTo:
                description: From the first Ready on, keep the resource's name and
                  ARN in a ConfigMap that this object owns.
                properties:
                  configMapName:
                    description: The ConfigMap's name, in this namespace. One that
                      Settle did not make is never overwritten.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                required:
                - configMapName
                type: object
                x-kubernetes-map-type: atomic
              forceDestroy:
                description: With deletionPolicy Delete, first remove every object,
                  version and upload. Never bypasses object lock.
                type: boolean
              intelligentTiering:
                description: Archive tiers for objects in the Intelligent-Tiering
                  class. Entries with other ids are left alone.
                items:
                  properties:
                    filter:
                      description: 'The objects that it applies to. Default: all.'
                      properties:
                        prefix:
                          description: The start of the objects' keys.
                          maxLength: 1024
                          type: string
                        tags:
                          additionalProperties:
                            type: string
                          description: Tags that the objects must all have.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    id:
                      description: Its name, unique in the bucket.
                      maxLength: 64
                      pattern: ^[a-zA-Z0-9._-]+$
                      type: string
                    status:
                      description: 'Default: Enabled.'
                      enum:
                      - Enabled
                      - Disabled
                      type: string
                    tierings:
                      description: The archive tiers to use.
                      items:
                        properties:
                          accessTier:
                            description: The tier.
                            enum:
                            - ARCHIVE_ACCESS
                            - DEEP_ARCHIVE_ACCESS
                            type: string
                          days:
                            description: Days without access after which an object
                              moves there.
                            format: int32
                            maximum: 730
                            minimum: 90
                            type: integer
                        required:
                        - accessTier
                        - days
                        type: object
                        x-kubernetes-validations:
                        - message: DEEP_ARCHIVE_ACCESS needs days of at least 180
                          rule: self.accessTier == 'ARCHIVE_ACCESS' || self.days >=
                            180
                      maxItems: 2
                      minItems: 1
                      type: array
                      x-kubernetes-list-map-keys:
                      - accessTier
                      x-kubernetes-list-type: map
                  required:
                  - id
                  - tierings
                  type: object
                maxItems: 1000
                nullable: true
                type: array
                x-kubernetes-list-map-keys:
                - id
                x-kubernetes-list-type: map
              interval:
                description: 'Time between drift checks, such as 90s or 1h. Default:
                  the controller''s --resync.'
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: interval must be at least a second, written like 90s, 10m
                    or 1h30m
                  rule: self.matches('^([0-9]{1,6}[hms])+$') && duration(self) >=
                    duration('1s')
              inventory:
                description: Inventory reports. Entries with other ids are left alone.
                items:
                  properties:
                    destination:
                      description: Where the report goes.
                      properties:
                        s3BucketDestination:
                          description: A bucket in the same region, whose policy must
                            let S3 write to it; see grantAccess.
                          properties:
                            accountId:
                              description: The id of the account that must own that
                                bucket.
                              pattern: ^[0-9]{12}$
                              type: string
                            bucket:
                              description: The name or ARN of a bucket.
                              maxLength: 2048
                              minLength: 3
                              type: string
                            bucketRef:
                              description: The Bucket that receives the reports.
                              properties:
                                name:
                                  description: The object's name.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                namespace:
                                  description: 'The object''s namespace. Default:
                                    that of the object which refers to it. Another
                                    one needs the target''s sharedWith.'
                                  pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                  type: string
                              required:
                              - name
                              type: object
                            encryption:
                              description: How the reports are encrypted.
                              properties:
                                ssekms:
                                  description: With a KMS key.
                                  properties:
                                    keyId:
                                      description: A key's ARN.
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
                                          description: 'The object''s namespace. Default:
                                            that of the object which refers to it.
                                            Another one needs the target''s sharedWith.'
                                          pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                          type: string
                                      required:
                                      - name
                                      type: object
                                  type: object
                                  x-kubernetes-validations:
                                  - message: give exactly one of kmsKeyRef and keyId
                                    rule: has(self.kmsKeyRef) != has(self.keyId)
                                sses3:
                                  description: With S3's own keys. Write {}.
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                              x-kubernetes-validations:
                              - message: give exactly one of sses3 and ssekms
                                rule: has(self.sses3) != has(self.ssekms)
                            format:
                              description: The report's format.
                              enum:
                              - CSV
                              - ORC
                              - Parquet
                              type: string
                            prefix:
                              description: The start of the reports' keys, at most
                                512 bytes.
                              maxLength: 1024
                              type: string
                          required:
                          - format
                          type: object
                          x-kubernetes-validations:
                          - message: give exactly one of bucketRef and bucket
                            rule: has(self.bucketRef) != has(self.bucket)
                      required:
                      - s3BucketDestination
                      type: object
                      x-kubernetes-map-type: atomic
                    filter:
                      description: 'The objects to list. Default: all.'
                      properties:
                        prefix:
                          description: The start of the objects' keys.
                          maxLength: 1024
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                    grantAccess:
                      description: 'Put the statements that S3 needs in the policies
                        of the referenced Bucket and of the report''s key. Default:
                        false.'
                      type: boolean
                    id:
                      description: Its name, unique in the bucket.
                      maxLength: 64
                      pattern: ^[a-zA-Z0-9._-]+$
                      type: string
                    includedObjectVersions:
                      description: Which versions to list.
                      enum:
                      - All
                      - Current
                      type: string
                    isEnabled:
                      description: 'Default: true.'
                      type: boolean
                    optionalFields:
                      description: More columns, such as Size, StorageClass or EncryptionStatus.
                      items:
                        type: string
                      type: array
                    schedule:
                      description: How often the report is made.
                      properties:
                        frequency:
                          description: Daily or Weekly.
                          enum:
                          - Daily
                          - Weekly
                          type: string
                      required:
                      - frequency
                      type: object
                      x-kubernetes-map-type: atomic
                  required:
                  - id
                  - includedObjectVersions
                  - schedule
                  - destination
                  type: object
                maxItems: 1000
                nullable: true
                type: array
                x-kubernetes-list-map-keys:
                - id
                x-kubernetes-list-type: map
              lifecycle:
                description: All of the bucket's lifecycle rules. Removing this field
                  removes them.
                properties:
                  rules:
                    description: The rules; an empty list declares that there are
                      none.
                    items:
                      properties:
                        abortIncompleteMultipartUpload:
                          description: When unfinished multipart uploads are given
                            up.
                          properties:
                            daysAfterInitiation:
                              description: Days after the upload began.
                              format: int32
                              minimum: 1
                              type: integer
                          required:
                          - daysAfterInitiation
                          type: object
                        expiration:
                          description: When current versions expire.
                          properties:
                            date:
                              description: A day, such as 2030-01-01; S3 acts at midnight
                                UTC.
                              maxLength: 40
                              pattern: ^[0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|[12][0-9])|(0[13-9]|1[0-2])-30|(0[13578]|1[02])-31)(T00:00:00(\.0+)?(Z|\+00:00))?$
                              type: string
                            days:
                              description: Days after an object's creation.
                              format: int32
                              minimum: 1
                              type: integer
                            expiredObjectDeleteMarker:
                              description: Remove delete markers that have no versions
                                behind them.
                              type: boolean
                          type: object
                          x-kubernetes-validations:
                          - message: give exactly one of days, date and expiredObjectDeleteMarker
                            rule: 'has(self.days) ? !has(self.date) && !(has(self.expiredObjectDeleteMarker)
                              && self.expiredObjectDeleteMarker) : has(self.date)
                              ? !(has(self.expiredObjectDeleteMarker) && self.expiredObjectDeleteMarker)
                              : has(self.expiredObjectDeleteMarker)'
                        filter:
                          description: 'The objects that the rule applies to, which
                            must meet every part. Default: all.'
                          properties:
                            objectSizeGreaterThan:
                              description: The objects are larger than this many bytes.
                              format: int64
                              minimum: 0
                              type: integer
                            objectSizeLessThan:
                              description: The objects are smaller than this many
                                bytes.
                              format: int64
                              minimum: 1
                              type: integer
                            prefix:
                              description: The start of the objects' keys.
                              maxLength: 1024
                              type: string
                            tags:
                              additionalProperties:
                                type: string
                              description: Tags that the objects must all have.
                              type: object
                          type: object
                          x-kubernetes-validations:
                          - message: objectSizeGreaterThan must be below objectSizeLessThan
                            rule: '!has(self.objectSizeGreaterThan) || !has(self.objectSizeLessThan)
                              || self.objectSizeGreaterThan < self.objectSizeLessThan'
                        id:
                          description: The rule's name, unique in the bucket.
                          maxLength: 255
                          minLength: 1
                          type: string
                        noncurrentVersionExpiration:
                          description: When noncurrent versions are deleted.
                          properties:
                            newerNoncurrentVersions:
                              description: How many of the newest noncurrent versions
                                are spared. It needs noncurrentDays.
                              format: int32
                              maximum: 100
                              minimum: 1
                              type: integer
                            noncurrentDays:
                              description: Days after a version became noncurrent.
                              format: int32
                              minimum: 1
                              type: integer
                          type: object
                          x-kubernetes-validations:
                          - message: give noncurrentDays, or remove noncurrentVersionExpiration
                            rule: has(self.noncurrentDays) || has(self.newerNoncurrentVersions)
                        noncurrentVersionTransitions:
                          description: When noncurrent versions move to other storage
                            classes.
                          items:
                            properties:
                              newerNoncurrentVersions:
                                description: How many of the newest noncurrent versions
                                  are spared.
                                format: int32
                                maximum: 100
                                minimum: 1
                                type: integer
                              noncurrentDays:
                                description: Days after a version became noncurrent.
                                format: int32
                                minimum: 0
                                type: integer
                              storageClass:
                                description: The storage class to move to.
                                enum:
                                - STANDARD_IA
                                - ONEZONE_IA
                                - INTELLIGENT_TIERING
                                - GLACIER_IR
                                - GLACIER
                                - DEEP_ARCHIVE
                                type: string
                            required:
                            - noncurrentDays
                            - storageClass
                            type: object
                          maxItems: 12
                          type: array
                        status:
                          description: 'Whether the rule applies. Default: Enabled.'
                          enum:
                          - Enabled
                          - Disabled
                          type: string
                        transitions:
                          description: When current versions move to other storage
                            classes.
                          items:
                            properties:
                              date:
                                description: A day, such as 2030-01-01; S3 acts at
                                  midnight UTC.
                                maxLength: 40
                                pattern: ^[0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|[12][0-9])|(0[13-9]|1[0-2])-30|(0[13578]|1[02])-31)(T00:00:00(\.0+)?(Z|\+00:00))?$
                                type: string
                              days:
                                description: Days after an object's creation.
                                format: int32
                                minimum: 0
                                type: integer
                              storageClass:
                                description: The storage class to move to.
                                enum:
                                - STANDARD_IA
                                - ONEZONE_IA
                                - INTELLIGENT_TIERING
                                - GLACIER_IR
                                - GLACIER
                                - DEEP_ARCHIVE
                                type: string
                            required:
                            - storageClass
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of days and date
                              rule: has(self.days) != has(self.date)
                          maxItems: 12
                          type: array
                      required:
                      - id
                      type: object
                      x-kubernetes-validations:
                      - message: 'a lifecycle rule needs an action: add an expiration,
                          a transition or abortIncompleteMultipartUpload'
                        rule: has(self.expiration) || has(self.noncurrentVersionExpiration)
                          || has(self.abortIncompleteMultipartUpload) || (has(self.transitions)
                          && size(self.transitions) > 0) || (has(self.noncurrentVersionTransitions)
                          && size(self.noncurrentVersionTransitions) > 0)
                      - message: 'abortIncompleteMultipartUpload cannot go with a
                          tag or size filter: give it a rule of its own'
                        rule: '!(has(self.abortIncompleteMultipartUpload) && has(self.filter)
                          && ((has(self.filter.tags) && size(self.filter.tags) > 0)
                          || has(self.filter.objectSizeGreaterThan) || has(self.filter.objectSizeLessThan)))'
                      - message: 'expiredObjectDeleteMarker cannot go with a tag or
                          size filter: give it a rule of its own'
                        rule: '!(has(self.expiration) && has(self.expiration.expiredObjectDeleteMarker)
                          && self.expiration.expiredObjectDeleteMarker && has(self.filter)
                          && ((has(self.filter.tags) && size(self.filter.tags) > 0)
                          || has(self.filter.objectSizeGreaterThan) || has(self.filter.objectSizeLessThan)))'
                      - message: 'transitions names a storageClass twice: keep one
                          entry for each'
                        rule: '!has(self.transitions) || self.transitions.all(a, self.transitions.exists_one(b,
                          a.storageClass == b.storageClass))'
                      - message: 'noncurrentVersionTransitions names a storageClass
                          twice: keep one entry for each'
                        rule: '!has(self.noncurrentVersionTransitions) || self.noncurrentVersionTransitions.all(a,
                          self.noncurrentVersionTransitions.exists_one(b, a.storageClass
                          == b.storageClass))'
                      - message: 'expiration must come after all transitions: raise
                          its days'
                        rule: '!has(self.expiration) || !has(self.expiration.days)
                          || !has(self.transitions) || self.transitions.all(t, !has(t.days)
                          || t.days < self.expiration.days)'
                      - message: 'noncurrentVersionExpiration must come after all
                          noncurrentVersionTransitions: raise its noncurrentDays'
                        rule: '!has(self.noncurrentVersionExpiration) || !has(self.noncurrentVersionExpiration.noncurrentDays)
                          || !has(self.noncurrentVersionTransitions) || self.noncurrentVersionTransitions.all(t,
                          !has(t.noncurrentDays) || t.noncurrentDays < self.noncurrentVersionExpiration.noncurrentDays)'
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-map-keys:
                    - id
                    x-kubernetes-list-type: map
                  transitionDefaultMinimumObjectSize:
                    description: 'Which small objects transition. Default: all_storage_classes_128K,
                      under which none below 128 KB do.'
                    enum:
                    - all_storage_classes_128K
                    - varies_by_storage_class
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              logging:
                description: Server access logging; {} declares that it is off.
                properties:
                  grantAccess:
                    description: 'Put the statement that S3 needs in the policy of
                      the referenced Bucket. Default: true.'
                    type: boolean
                  targetBucket:
                    description: The name of a bucket that receives the logs. Settle
                      does not write its policy; see status.requiredStatements.
                    maxLength: 255
                    minLength: 3
                    type: string
                  targetBucketRef:
                    description: The Bucket that receives the logs. It must be in
                      the same account and region.
                    properties:
                      name:
                        description: The object's name.
                        maxLength: 253
                        minLength: 1
                        type: string
                      namespace:
                        description: 'The object''s namespace. Default: that of the
                          object which refers to it. Another one needs the target''s
                          sharedWith.'
                        pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  targetObjectKeyFormat:
                    description: 'How the rest of their keys is laid out. Default:
                      simplePrefix.'
                    properties:
                      partitionedPrefix:
                        description: Keys are partitioned by account, region, bucket
                          and date.
                        properties:
                          partitionDateSource:
                            description: 'Which time gives the date. Default: EventTime.'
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
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: give targetBucketRef or targetBucket, not both
                  rule: '!(has(self.targetBucketRef) && has(self.targetBucket))'
                - message: 'give targetBucketRef or targetBucket; to turn logging
                    off, write logging: {}'
                  rule: has(self.targetBucketRef) || has(self.targetBucket) || !(has(self.targetPrefix)
                    || has(self.targetObjectKeyFormat))
              metrics:
                description: CloudWatch request metrics. Entries with other ids are
                  left alone.
                items:
                  properties:
                    filter:
                      description: 'The requests to count, which must meet every part.
                        Default: all.'
                      properties:
                        accessPointArn:
                          description: The access point that the requests came through.
                          maxLength: 2048
                          type: string
                        prefix:
                          description: The start of the objects' keys.
                          maxLength: 1024
                          type: string
                        tags:
                          additionalProperties:
                            type: string
                          description: Tags that the objects must all have.
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    id:
                      description: Its name, unique in the bucket.
                      maxLength: 64
                      pattern: ^[a-zA-Z0-9._-]+$
                      type: string
                  required:
                  - id
                  type: object
                maxItems: 1000
                nullable: true
                type: array
                x-kubernetes-list-map-keys:
                - id
                x-kubernetes-list-type: map
              notification:
                description: All of the bucket's event notifications, unless keepOthers
                  is set; {} declares that there are none.
                properties:
                  eventBridge:
                    description: 'Send every event to EventBridge. Default: false,
                      or with keepOthers left as it is.'
                    type: boolean
                  keepOthers:
                    description: 'Leave entries with other ids alone, such as another
                      tool''s Lambda trigger. Default: false, which removes them.'
                    type: boolean
                  lambdaFunctions:
                    description: Lambda functions to invoke. Each must let S3 do so.
                    items:
                      properties:
                        arn:
                          description: The ARN of the queue, topic or function.
                          maxLength: 2048
                          pattern: '^arn:'
                          type: string
                        events:
                          description: The events, such as s3:ObjectCreated:*.
                          items:
                            pattern: '^s3:'
                            type: string
                          minItems: 1
                          type: array
                        id:
                          description: 'A name that is unique in the bucket, and that
                            each event carries. Default: a hash of the other fields.'
                          maxLength: 255
                          minLength: 1
                          type: string
                        prefix:
                          description: Only for keys that start with this.
                          maxLength: 1024
                          type: string
                        suffix:
                          description: Only for keys that end with this.
                          maxLength: 1024
                          type: string
                      required:
                      - arn
                      - events
                      type: object
                    maxItems: 100
                    type: array
                  queues:
                    description: SQS queues to notify. Each must let S3 send to it.
                    items:
                      properties:
                        arn:
                          description: The ARN of the queue, topic or function.
                          maxLength: 2048
                          pattern: '^arn:'
                          type: string
                        events:
                          description: The events, such as s3:ObjectCreated:*.
                          items:
                            pattern: '^s3:'
                            type: string
                          minItems: 1
                          type: array
                        id:
                          description: 'A name that is unique in the bucket, and that
                            each event carries. Default: a hash of the other fields.'
                          maxLength: 255
                          minLength: 1
                          type: string
                        prefix:
                          description: Only for keys that start with this.
                          maxLength: 1024
                          type: string
                        suffix:
                          description: Only for keys that end with this.
                          maxLength: 1024
                          type: string
                      required:
                      - arn
                      - events
                      type: object
                    maxItems: 100
                    type: array
                  topics:
                    description: SNS topics to notify. Each must let S3 publish to
                      it.
                    items:
                      properties:
                        arn:
                          description: The ARN of the queue, topic or function.
                          maxLength: 2048
                          pattern: '^arn:'
                          type: string
                        events:
                          description: The events, such as s3:ObjectCreated:*.
                          items:
                            pattern: '^s3:'
                            type: string
                          minItems: 1
                          type: array
                        id:
                          description: 'A name that is unique in the bucket, and that
                            each event carries. Default: a hash of the other fields.'
                          maxLength: 255
                          minLength: 1
                          type: string
                        prefix:
                          description: Only for keys that start with this.
                          maxLength: 1024
                          type: string
                        suffix:
                          description: Only for keys that end with this.
                          maxLength: 1024
                          type: string
                      required:
                      - arn
                      - events
                      type: object
                    maxItems: 100
                    type: array
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: 'each arn in queues starts like arn:aws:sqs: correct it,
                    or move the entry to its own list'
                  rule: '!has(self.queues) || self.queues.all(t, t.arn.matches(''^arn:[a-z-]+:sqs:''))'
                - message: 'each arn in topics starts like arn:aws:sns: correct it,
                    or move the entry to its own list'
                  rule: '!has(self.topics) || self.topics.all(t, t.arn.matches(''^arn:[a-z-]+:sns:''))'
                - message: 'each arn in lambdaFunctions starts like arn:aws:lambda:
                    correct it, or move the entry to its own list'
                  rule: '!has(self.lambdaFunctions) || self.lambdaFunctions.all(t,
                    t.arn.matches(''^arn:[a-z-]+:lambda:''))'
              objectLock:
                description: Object lock; {} turns it on with no default retention.
                  It can never be turned off, and removing this field leaves it as
                  it is.
                properties:
                  defaultRetention:
                    description: The retention of new versions that ask for none.
                    properties:
                      days:
                        description: How many days versions are kept.
                        format: int32
                        maximum: 36500
                        minimum: 1
                        type: integer
                      mode:
                        description: Under COMPLIANCE nobody can delete a version
                          early, not even the account's root user.
                        enum:
                        - GOVERNANCE
                        - COMPLIANCE
                        type: string
                      years:
                        description: How many years versions are kept.
                        format: int32
                        maximum: 100
                        minimum: 1
                        type: integer
                    required:
                    - mode
                    type: object
                    x-kubernetes-validations:
                    - message: give exactly one of days and years
                      rule: has(self.days) != has(self.years)
                type: object
                x-kubernetes-map-type: atomic
              objectOwnership:
                description: Who owns uploaded objects, and whether ACLs apply. Removing
                  this field sets BucketOwnerEnforced.
                enum:
                - BucketOwnerEnforced
                - BucketOwnerPreferred
                - ObjectWriter
                type: string
              observeOnly:
                description: Read and report differences, but never write or delete.
                type: boolean
              publicAccessBlock:
                description: 'The public access block. Default: all four true, except
                  under adopt or observeOnly.'
                properties:
                  blockPublicAcls:
                    description: 'Refuse new public ACLs. Default: true.'
                    type: boolean
                  blockPublicPolicy:
                    description: 'Refuse public bucket policies. Default: true.'
                    type: boolean
                  ignorePublicAcls:
                    description: 'Ignore public ACLs that exist. Default: true.'
                    type: boolean
                  restrictPublicBuckets:
                    description: 'While the policy is public, admit only this account
                      and AWS services. Default: true.'
                    type: boolean
                type: object
                x-kubernetes-map-type: atomic
              region:
                description: 'The AWS region. Default: the account''s, else the controller''s.
                  Fixed at creation.'
                maxLength: 32
                pattern: ^[a-z]{2,4}(-[a-z]+)+-[0-9]+$
                type: string
              replication:
                description: All of the bucket's replication rules. Removing this
                  field removes them.
                properties:
                  grantAccess:
                    description: 'Put the statements that the role needs in the policies
                      of the destinations and of the keys on both sides. Default:
                      false.'
                    type: boolean
                  roleArn:
                    description: The role that S3 assumes to replicate. Settle needs
                      iam:PassRole on it, and status.requiredRolePolicy has what it
                      needs itself.
                    maxLength: 2048
                    pattern: '^arn:'
                    type: string
                  rules:
                    description: The rules; an empty list declares that there are
                      none.
                    items:
                      properties:
                        deleteMarkerReplication:
                          description: 'Whether delete markers are replicated. Default:
                            Disabled.'
                          properties:
                            status:
                              description: Enabled or Disabled.
                              enum:
                              - Enabled
                              - Disabled
                              type: string
                          required:
                          - status
                          type: object
                        destination:
                          description: Where the replicas go.
                          properties:
                            accessControlTranslation:
                              description: Make the destination's account the owner
                                of the replicas.
                              properties:
                                owner:
                                  description: Always Destination.
                                  enum:
                                  - Destination
                                  type: string
                              required:
                              - owner
                              type: object
                            account:
                              description: 'The id of the account that owns that bucket.
                                Default, with accessControlTranslation: the referenced
                                Bucket''s.'
                              pattern: ^[0-9]{12}$
                              type: string
                            bucket:
                              description: The name or ARN of a bucket.
                              maxLength: 2048
                              minLength: 3
                              type: string
                            bucketRef:
                              description: The Bucket, in any account or region. It
                                must have versioning enabled. One in another namespace
                                needs a roleArn in this bucket's account.
                              properties:
                                name:
                                  description: The object's name.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                namespace:
                                  description: 'The object''s namespace. Default:
                                    that of the object which refers to it. Another
                                    one needs the target''s sharedWith.'
                                  pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                  type: string
                              required:
                              - name
                              type: object
                            kmsKeyId:
                              description: The ARN of a key that encrypts the replicas.
                              maxLength: 2048
                              type: string
                            kmsKeyRef:
                              description: The KmsKey, in the destination's region,
                                that encrypts the replicas.
                              properties:
                                name:
                                  description: The object's name.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                namespace:
                                  description: 'The object''s namespace. Default:
                                    that of the object which refers to it. Another
                                    one needs the target''s sharedWith.'
                                  pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                                  type: string
                              required:
                              - name
                              type: object
                            metrics:
                              description: 'Replication metrics and events. Default:
                                Enabled with replicationTime.'
                              properties:
                                eventThreshold:
                                  description: 'The delay after which S3 sends an
                                    event. It needs replicationTime. Default, with
                                    that: 15 minutes.'
                                  properties:
                                    minutes:
                                      description: S3 takes only 15.
                                      enum:
                                      - 15
                                      format: int32
                                      type: integer
                                  required:
                                  - minutes
                                  type: object
                                status:
                                  description: Enabled or Disabled.
                                  enum:
                                  - Enabled
                                  - Disabled
                                  type: string
                              required:
                              - status
                              type: object
                            replicationTime:
                              description: S3 Replication Time Control.
                              properties:
                                status:
                                  description: Enabled or Disabled.
                                  enum:
                                  - Enabled
                                  - Disabled
                                  type: string
                                time:
                                  description: 'The time within which objects are
                                    replicated. Default: 15 minutes.'
                                  properties:
                                    minutes:
                                      description: S3 takes only 15.
                                      enum:
                                      - 15
                                      format: int32
                                      type: integer
                                  required:
                                  - minutes
                                  type: object
                              required:
                              - status
                              type: object
                            storageClass:
                              description: 'The replicas'' storage class. Default:
                                that of the source.'
                              enum:
                              - STANDARD
                              - REDUCED_REDUNDANCY
                              - STANDARD_IA
                              - ONEZONE_IA
                              - INTELLIGENT_TIERING
                              - GLACIER_IR
                              - GLACIER
                              - DEEP_ARCHIVE
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: give exactly one of bucketRef and bucket
                            rule: has(self.bucketRef) != has(self.bucket)
                          - message: give kmsKeyRef or kmsKeyId, not both
                            rule: '!(has(self.kmsKeyRef) && has(self.kmsKeyId))'
                          - message: accessControlTranslation needs the destination's
                              account
                            rule: '!has(self.accessControlTranslation) || has(self.account)
                              || has(self.bucketRef)'
                          - message: 'replicationTime needs metrics: enable or remove
                              metrics'
                            rule: '!(has(self.replicationTime) && self.replicationTime.status
                              == ''Enabled'' && has(self.metrics) && self.metrics.status
                              == ''Disabled'')'
                        filter:
                          description: 'The objects that the rule applies to. Default:
                            all.'
                          properties:
                            prefix:
                              description: The start of the objects' keys.
                              maxLength: 1024
                              type: string
                            tags:
                              additionalProperties:
                                type: string
                              description: Tags that the objects must all have.
                              type: object
                          type: object
                        id:
                          description: 'The rule''s name, unique in the bucket. Default:
                            rule- and its priority, with a suffix if another rule
                            gives that name.'
                          maxLength: 255
                          minLength: 1
                          type: string
                        priority:
                          description: 'Of rules that overlap, the highest wins. Default:
                            its position in the list, from 0, or the next free number
                            if another rule gives that one.'
                          format: int32
                          minimum: 0
                          type: integer
                        sourceSelectionCriteria:
                          description: Objects that are replicated only on request.
                          properties:
                            replicaModifications:
                              description: 'Whether changes to replicas'' metadata
                                are replicated. Default: Disabled.'
                              properties:
                                status:
                                  description: Enabled or Disabled.
                                  enum:
                                  - Enabled
                                  - Disabled
                                  type: string
                              required:
                              - status
                              type: object
                            sseKmsEncryptedObjects:
                              description: 'Whether objects under a KMS key are replicated.
                                Default: Enabled if the destination has a key.'
                              properties:
                                status:
                                  description: Enabled or Disabled.
                                  enum:
                                  - Enabled
                                  - Disabled
                                  type: string
                              required:
                              - status
                              type: object
                          type: object
                        status:
                          description: 'Whether the rule applies. Default: Enabled.'
                          enum:
                          - Enabled
                          - Disabled
                          type: string
                      required:
                      - destination
                      type: object
                      x-kubernetes-validations:
                      - message: 'a rule that filters by tags cannot replicate delete
                          markers: disable deleteMarkerReplication'
                        rule: '!(has(self.deleteMarkerReplication) && self.deleteMarkerReplication.status
                          == ''Enabled'' && has(self.filter) && has(self.filter.tags)
                          && size(self.filter.tags) > 0)'
                      - message: 'sseKmsEncryptedObjects needs a key for the replicas:
                          give destination.kmsKeyRef or destination.kmsKeyId'
                        rule: '!(has(self.sourceSelectionCriteria) && has(self.sourceSelectionCriteria.sseKmsEncryptedObjects)
                          && self.sourceSelectionCriteria.sseKmsEncryptedObjects.status
                          == ''Enabled'') || has(self.destination.kmsKeyRef) || has(self.destination.kmsKeyId)'
                    maxItems: 1000
                    type: array
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: replication rules need a roleArn
                  rule: has(self.roleArn) || !has(self.rules) || size(self.rules)
                    == 0
              requestPayment:
                description: Requester Pays.
                properties:
                  payer:
                    description: Who pays for requests and downloads. A trail cannot
                      log to a bucket where that is the Requester.
                    enum:
                    - BucketOwner
                    - Requester
                    type: string
                required:
                - payer
                type: object
                x-kubernetes-map-type: atomic
              sharedWith:
                description: The other namespaces that may refer to this Bucket, and
                  what for. Replication can write anywhere in the bucket.
                items:
                  properties:
                    namespaceSelector:
                      description: The namespaces, by label. An empty selector selects
                        all.
                      properties:
                        matchExpressions:
                          description: Requirements that a namespace's labels must
                            all meet.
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
                            - message: In and NotIn need values; Exists and DoesNotExist
                                take none
                              rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                                && size(self.values) > 0)
                          maxItems: 64
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Labels that a namespace must have.
                          type: object
                      type: object
                    namespaces:
                      description: The namespaces, by name.
                      items:
                        pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        type: string
                      type: array
                    uses:
                      description: What those namespaces may refer to this object
                        for.
                      items:
                        enum:
                        - AccessLogs
                        - TrailLogs
                        - Replication
                        - Reports
                        type: string
                      maxItems: 8
                      minItems: 1
                      type: array
                  required:
                  - uses
                  type: object
                  x-kubernetes-validations:
                  - message: give exactly one of namespaces and namespaceSelector
                    rule: has(self.namespaces) != has(self.namespaceSelector)
                maxItems: 64
                type: array
                x-kubernetes-validations:
                - message: 'Replication can write to the whole bucket: name its namespaces
                    instead of a namespaceSelector'
                  rule: self.all(s, has(s.namespaces) || !('Replication' in s.uses))
              suspend:
                description: Do nothing until this is unset.
                type: boolean
              tags:
                additionalProperties:
                  maxLength: 256
                  type: string
                description: Tags to keep on the resource. They win over --default-tag,
                  and other people's tags are left alone.
                maxProperties: 49
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: 'tag keys under settle.dev/ and aws: are reserved: choose
                    another key'
                  rule: self.all(k, !k.startsWith('settle.dev/') && !k.matches('^(?i)aws:'))
                - message: a tag key has 1 to 128 characters
                  rule: self.all(k, size(k) >= 1 && size(k) <= 128)
              versioning:
                description: Object versioning. Removing this field leaves it as it
                  is. Without it, objectLock and replication turn versioning on when
                  they are written.
                properties:
                  status:
                    description: Enabled or Suspended. A bucket on which it was never
                      enabled counts as Suspended.
                    enum:
                    - Enabled
                    - Suspended
                    type: string
                required:
                - status
                type: object
                x-kubernetes-map-type: atomic
              website:
                description: Static website hosting; {} declares that it is off.
                properties:
                  errorDocument:
                    description: What a request that fails gets.
                    properties:
                      key:
                        description: The object's key.
                        maxLength: 1024
                        minLength: 1
                        type: string
                    required:
                    - key
                    type: object
                  indexDocument:
                    description: What a request for a folder gets.
                    properties:
                      suffix:
                        description: What is added to the folder's path, such as index.html.
                          It has no slash.
                        maxLength: 1024
                        pattern: ^[^/]+$
                        type: string
                    required:
                    - suffix
                    type: object
                  redirectAllRequestsTo:
                    description: Send every request to another host, instead of serving
                      any.
                    properties:
                      hostName:
                        description: The host to redirect to.
                        minLength: 1
                        type: string
                      protocol:
                        description: 'Default: that of the request.'
                        enum:
                        - http
                        - https
                        type: string
                    required:
                    - hostName
                    type: object
                  routingRules:
                    description: Redirects, of which the first that matches applies.
                    items:
                      properties:
                        condition:
                          description: 'The requests that it applies to. Default:
                            all.'
                          properties:
                            httpErrorCodeReturnedEquals:
                              description: The status that the request would get,
                                as a string such as "404".
                              type: string
                            keyPrefixEquals:
                              description: The start of the key that was asked for.
                              type: string
                          type: object
                        redirect:
                          description: Where they go.
                          properties:
                            hostName:
                              description: 'Default: the same host.'
                              type: string
                            httpRedirectCode:
                              description: 'The status of the redirect, as a string
                                such as "302". Default: "301".'
                              type: string
                            protocol:
                              description: 'Default: that of the request.'
                              enum:
                              - http
                              - https
                              type: string
                            replaceKeyPrefixWith:
                              description: What takes the place of the condition's
                                prefix.
                              type: string
                            replaceKeyWith:
                              description: What takes the place of the whole key.
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: give replaceKeyPrefixWith or replaceKeyWith,
                              not both
                            rule: '!(has(self.replaceKeyPrefixWith) && has(self.replaceKeyWith))'
                          - message: 'a redirect must change something: give hostName,
                              protocol, httpRedirectCode, replaceKeyPrefixWith or
                              replaceKeyWith'
                            rule: has(self.hostName) || has(self.httpRedirectCode)
                              || has(self.protocol) || has(self.replaceKeyPrefixWith)
                              || has(self.replaceKeyWith)
                      required:
                      - redirect
                      type: object
                    maxItems: 50
                    type: array
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: give redirectAllRequestsTo or indexDocument, not both
                  rule: '!(has(self.redirectAllRequestsTo) && has(self.indexDocument))'
                - message: errorDocument and routingRules need an indexDocument, and
                    do not go with redirectAllRequestsTo
                  rule: has(self.indexDocument) || !(has(self.errorDocument) || (has(self.routingRules)
                    && size(self.routingRules) > 0))
            type: object
            x-kubernetes-validations:
            - message: 'region is fixed at creation: restore it, or create a new object'
              rule: has(self.region) == has(oldSelf.region) && (!has(self.region)
                || self.region == oldSelf.region)
            - message: 'accountRef is fixed at creation: restore it, or create a new
                object'
              rule: has(self.accountRef) == has(oldSelf.accountRef) && (!has(self.accountRef)
                || self.accountRef == oldSelf.accountRef)
            - message: 'adopt writes and observeOnly never does: set one of them'
              rule: '!(has(self.adopt) && self.adopt && has(self.observeOnly) && self.observeOnly)'
            - message: 'bucketName is fixed at creation: restore it, or create a new
                object'
              rule: has(self.bucketName) == has(oldSelf.bucketName) && (!has(self.bucketName)
                || self.bucketName == oldSelf.bucketName)
            - message: 'bucketNamePrefix is fixed at creation: restore it, or create
                a new object'
              rule: has(self.bucketNamePrefix) == has(oldSelf.bucketNamePrefix) &&
                (!has(self.bucketNamePrefix) || self.bucketNamePrefix == oldSelf.bucketNamePrefix)
            - message: give bucketName or bucketNamePrefix, not both
              rule: '!(has(self.bucketName) && has(self.bucketNamePrefix))'
            - message: bucketName has 3 to 63 lower-case letters, digits, single dots
                and hyphens, and a letter or digit at both ends
              rule: '!has(self.bucketName) || ((has(self.adopt) && self.adopt) ||
                (has(self.observeOnly) && self.observeOnly)) || (self.bucketName.matches(''^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$'')
                && !self.bucketName.contains(''..''))'
            - message: 'S3 reserves names that start with xn--, sthree- or amzn-s3-demo-:
                choose another bucketName'
              rule: '!has(self.bucketName) || ((has(self.adopt) && self.adopt) ||
                (has(self.observeOnly) && self.observeOnly)) || (!self.bucketName.matches(''^(xn--|sthree-|amzn-s3-demo-)''))'
            - message: 'a bucket''s tags have only letters, digits, spaces and _ .
                : / = + @ -: remove the other characters'
              rule: '!has(self.tags) || self.tags.all(k, !k.matches(''[!-*,;<>?\\x5b-\\x5e\\x60\\x7b-\\x7e]'')
                && !self.tags[k].matches(''[!-*,;<>?\\x5b-\\x5e\\x60\\x7b-\\x7e]''))'
            - message: 'objectLock and replication need versioning: set versioning.status
                to Enabled'
              rule: '!(has(self.versioning) && self.versioning.status == ''Suspended''
                && (has(self.objectLock) || (has(self.replication) && has(self.replication.rules)
                && size(self.replication.rules) > 0)))'
            - message: 'accelerate needs a bucket name without dots: remove accelerate,
                or choose another name'
              rule: '!(has(self.accelerate) && self.accelerate.status == ''Enabled''
                && ((has(self.bucketName) && self.bucketName.contains(''.'')) || (has(self.bucketNamePrefix)
                && self.bucketNamePrefix.contains(''.''))))'
            - message: an acl that is not private needs objectOwnership BucketOwnerPreferred
                or ObjectWriter
              rule: '!has(self.acl) || (has(self.acl.canned) ? self.acl.canned ==
                ''private'' : !(has(self.acl.grants) && size(self.acl.grants) > 0))
                || (has(self.objectOwnership) ? self.objectOwnership != ''BucketOwnerEnforced''
                : ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly)))'
            - message: 'a public acl needs publicAccessBlock.blockPublicAcls: false'
              rule: '!has(self.acl) || !(has(self.acl.canned) ? self.acl.canned in
                [''public-read'', ''public-read-write'', ''authenticated-read''] :
                ((has(self.acl.grants) && size(self.acl.grants) > 0) && self.acl.grants.exists(g,
                has(g.grantee.uri) && g.grantee.uri != ''http://acs.amazonaws.com/groups/s3/LogDelivery'')))
                || ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly))
                || (has(self.publicAccessBlock) && has(self.publicAccessBlock.blockPublicAcls)
                && !self.publicAccessBlock.blockPublicAcls)'
            - message: 'a public acl needs publicAccessBlock.ignorePublicAcls: false'
              rule: '!has(self.acl) || !(has(self.acl.canned) ? self.acl.canned in
                [''public-read'', ''public-read-write'', ''authenticated-read''] :
                ((has(self.acl.grants) && size(self.acl.grants) > 0) && self.acl.grants.exists(g,
                has(g.grantee.uri) && g.grantee.uri != ''http://acs.amazonaws.com/groups/s3/LogDelivery'')))
                || (has(self.publicAccessBlock) ? (has(self.publicAccessBlock.ignorePublicAcls)
                && !self.publicAccessBlock.ignorePublicAcls) : ((has(self.adopt) &&
                self.adopt) || (has(self.observeOnly) && self.observeOnly)))'
          status:
            default:
              observedGeneration: -1
            description: What Settle last read from AWS, and what it is waiting for.
            properties:
              accountId:
                description: The account that Settle calls AWS as.
                type: string
              arn:
                description: The resource's ARN, from the moment other objects may
                  rely on it.
                type: string
              breaches:
                description: The Baselines that the object is in breach of.
                items:
                  type: string
                type: array
              bucketName:
                description: The bucket's name in S3.
                type: string
              conditions:
                description: Ready, and at most one of Reconciling and Stalled.
                items:
                  properties:
                    lastTransitionTime:
                      description: When the condition last changed between True and
                        False.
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
              ledger:
                description: The controller's own records. Not a public interface.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              observedGeneration:
                default: -1
                description: The generation that this status describes; -1 until the
                  controller has seen the object.
                format: int64
                type: integer
              pending:
                description: Each setting that is not yet confirmed.
                items:
                  properties:
                    message:
                      description: What AWS answered, what differs, and what a person
                        could do.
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
              region:
                description: The region that Settle calls AWS in.
                type: string
              requiredRolePolicy:
                description: What the IAM role that the spec names needs. Settle neither
                  reads nor writes that role.
                properties:
                  policy:
                    description: Its permissions policy, as JSON that is ready to
                      paste.
                    type: string
                  roleArn:
                    description: The role.
                    type: string
                  trustPolicy:
                    description: Its trust policy, likewise.
                    type: string
                required:
                - roleArn
                - policy
                - trustPolicy
                type: object
              requiredStatements:
                description: Statements that this object needs in policies which Settle
                  does not write.
                items:
                  properties:
                    resource:
                      description: The ARN of the bucket or key whose policy needs
                        them.
                      type: string
                    setting:
                      description: The setting that needs them.
                      type: string
                    statements:
                      description: A JSON list of statements, ready to paste.
                      type: string
                  required:
                  - resource
                  - statements
                  type: object
                type: array
              undeclaredStatements:
                description: Statements in the bucket's policy that no object declares,
                  by Sid or else by a hash of their content.
                items:
                  type: string
                type: array
              warnings:
                description: What matches the spec but cannot work, as far as the
                  objects at hand show, and what a Baseline has to say. It does not
                  affect Ready.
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
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name has at most 100 characters, so that it fits in the
            owner tag: shorten it'
          rule: size(self.metadata.name) <= 100
        - message: 'metadata.name gives a bucket name that S3 reserves (xn--, sthree-,
            amzn-s3-demo-): set spec.bucketNamePrefix or spec.bucketName'
          rule: has(self.spec.bucketName) || has(self.spec.bucketNamePrefix) || !self.metadata.name.matches('^(xn--|(sthree|amzn-s3-demo)(-|$))')
        - message: 'metadata.name gives a bucket name with dots, which accelerate
            cannot have: set spec.bucketNamePrefix or spec.bucketName'
          rule: has(self.spec.bucketName) || has(self.spec.bucketNamePrefix) || !has(self.spec.accelerate)
            || self.spec.accelerate.status != 'Enabled' || !self.metadata.name.matches('^[^.]{0,50}[.]')
        - message: 'in spec.lifecycle.rules, newerNoncurrentVersions needs noncurrentDays:
            add it'
          rule: has(self.status) || (!has(self.spec.lifecycle) || !has(self.spec.lifecycle.rules)
            || self.spec.lifecycle.rules.all(r, !has(r.noncurrentVersionExpiration)
            || has(r.noncurrentVersionExpiration.noncurrentDays) || !has(r.noncurrentVersionExpiration.newerNoncurrentVersions)))
        - message: 'in spec.lifecycle.rules, newerNoncurrentVersions needs noncurrentDays:
            add it'
          rule: (!has(self.spec.lifecycle) || !has(self.spec.lifecycle.rules) || self.spec.lifecycle.rules.all(r,
            !has(r.noncurrentVersionExpiration) || has(r.noncurrentVersionExpiration.noncurrentDays)
            || !has(r.noncurrentVersionExpiration.newerNoncurrentVersions))) || !(!has(oldSelf.spec.lifecycle)
            || !has(oldSelf.spec.lifecycle.rules) || oldSelf.spec.lifecycle.rules.all(r,
            !has(r.noncurrentVersionExpiration) || has(r.noncurrentVersionExpiration.noncurrentDays)
            || !has(r.noncurrentVersionExpiration.newerNoncurrentVersions)))
        - message: 'in spec.replication.rules, metrics.eventThreshold needs replicationTime:
            enable that, or remove eventThreshold'
          rule: has(self.status) || (!has(self.spec.replication) || !has(self.spec.replication.rules)
            || self.spec.replication.rules.all(r, !has(r.destination.metrics) || r.destination.metrics.status
            == 'Disabled' || !has(r.destination.metrics.eventThreshold) || (has(r.destination.replicationTime)
            && r.destination.replicationTime.status == 'Enabled')))
        - message: 'in spec.replication.rules, metrics.eventThreshold needs replicationTime:
            enable that, or remove eventThreshold'
          rule: (!has(self.spec.replication) || !has(self.spec.replication.rules)
            || self.spec.replication.rules.all(r, !has(r.destination.metrics) || r.destination.metrics.status
            == 'Disabled' || !has(r.destination.metrics.eventThreshold) || (has(r.destination.replicationTime)
            && r.destination.replicationTime.status == 'Enabled'))) || !(!has(oldSelf.spec.replication)
            || !has(oldSelf.spec.replication.rules) || oldSelf.spec.replication.rules.all(r,
            !has(r.destination.metrics) || r.destination.metrics.status == 'Disabled'
            || !has(r.destination.metrics.eventThreshold) || (has(r.destination.replicationTime)
            && r.destination.replicationTime.status == 'Enabled')))
        - message: 'two of spec.replication.rules have the same id: change or remove
            one'
          rule: has(self.status) || (!has(self.spec.replication) || !has(self.spec.replication.rules)
            || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
            19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36,
            37, 38, 39].all(i, i >= size(self.spec.replication.rules) || !has(self.spec.replication.rules[i].id)
            || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
            19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36,
            37, 38, 39].all(j, j >= i || !has(self.spec.replication.rules[j].id) ||
            self.spec.replication.rules[i].id != self.spec.replication.rules[j].id)))
        - message: 'two of spec.replication.rules have the same id: change or remove
            one'
          rule: (!has(self.spec.replication) || !has(self.spec.replication.rules)
            || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
            19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36,
            37, 38, 39].all(i, i >= size(self.spec.replication.rules) || !has(self.spec.replication.rules[i].id)
            || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
            19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36,
            37, 38, 39].all(j, j >= i || !has(self.spec.replication.rules[j].id) ||
            self.spec.replication.rules[i].id != self.spec.replication.rules[j].id)))
            || !(!has(oldSelf.spec.replication) || !has(oldSelf.spec.replication.rules)
            || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
            19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36,
            37, 38, 39].all(i, i >= size(oldSelf.spec.replication.rules) || !has(oldSelf.spec.replication.rules[i].id)
            || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
            19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36,
            37, 38, 39].all(j, j >= i || !has(oldSelf.spec.replication.rules[j].id)
            || oldSelf.spec.replication.rules[i].id != oldSelf.spec.replication.rules[j].id)))
        - message: 'two of spec.replication.rules have the same priority: change or
            remove one'
          rule: has(self.status) || (!has(self.spec.replication) || !has(self.spec.replication.rules)
            || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
            19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36,
            37, 38, 39].all(i, i >= size(self.spec.replication.rules) || !has(self.spec.replication.rules[i].priority)
            || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
            19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36,
            37, 38, 39].all(j, j >= i || !has(self.spec.replication.rules[j].priority)
            || self.spec.replication.rules[i].priority != self.spec.replication.rules[j].priority)))
        - message: 'two of spec.replication.rules have the same priority: change or
            remove one'
          rule: (!has(self.spec.replication) || !has(self.spec.replication.rules)
            || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
            19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36,
            37, 38, 39].all(i, i >= size(self.spec.replication.rules) || !has(self.spec.replication.rules[i].priority)
            || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
            19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36,
            37, 38, 39].all(j, j >= i || !has(self.spec.replication.rules[j].priority)
            || self.spec.replication.rules[i].priority != self.spec.replication.rules[j].priority)))
            || !(!has(oldSelf.spec.replication) || !has(oldSelf.spec.replication.rules)
            || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
            19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36,
            37, 38, 39].all(i, i >= size(oldSelf.spec.replication.rules) || !has(oldSelf.spec.replication.rules[i].priority)
            || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
            19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36,
            37, 38, 39].all(j, j >= i || !has(oldSelf.spec.replication.rules[j].priority)
            || oldSelf.spec.replication.rules[i].priority != oldSelf.spec.replication.rules[j].priority)))
        - message: 'in spec.inventory, the destination''s prefix has at most 512 bytes:
            shorten it'
          rule: has(self.status) || (!has(self.spec.inventory) || self.spec.inventory.all(i,
            !has(i.destination.s3BucketDestination.prefix) || size(bytes(i.destination.s3BucketDestination.prefix))
            <= 512))
        - message: 'in spec.inventory, the destination''s prefix has at most 512 bytes:
            shorten it'
          rule: (!has(self.spec.inventory) || self.spec.inventory.all(i, !has(i.destination.s3BucketDestination.prefix)
            || size(bytes(i.destination.s3BucketDestination.prefix)) <= 512)) || !(!has(oldSelf.spec.inventory)
            || oldSelf.spec.inventory.all(i, !has(i.destination.s3BucketDestination.prefix)
            || size(bytes(i.destination.s3BucketDestination.prefix)) <= 512))
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: settle/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: kmskeys.aws.settle.dev
spec:
  group: aws.settle.dev
  names:
    categories:
    - settle
    kind: KmsKey
    listKind: KmsKeyList
    plural: kmskeys
    singular: kmskey
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.keyId
      name: Key
      type: string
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
        description: A KMS key, or a replica of one, with its policy, rotation, aliases
          and grants.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: A KMS key, or a replica of one, with its policy, rotation,
              aliases and grants.
            properties:
              accountRef:
                description: 'The AwsAccount to act in. Default: the controller''s
                  own identity. Fixed at creation.'
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
                x-kubernetes-map-type: atomic
              adopt:
                description: Take over a resource that exists. Never creates one,
                  and applies no defaults.
                type: boolean
              aliases:
                description: Aliases to point at the key, with or without the leading
                  alias/.
                items:
                  maxLength: 256
                  type: string
                maxItems: 49
                type: array
                x-kubernetes-validations:
                - message: an alias has 1 to 250 letters, digits, /, _ and - after
                    alias/
                  rule: self.all(a, a.matches('^[a-zA-Z0-9/_-]+$') && a != 'alias/'
                    && (a.startsWith('alias/') || size(a) <= 250))
                - message: 'aliases under aws/ and settle/ are reserved: choose another
                    name'
                  rule: self.all(a, !a.matches('^(alias/)?(aws|settle)/'))
              bypassPolicyLockoutSafetyCheck:
                description: Write a policy even if it stops Settle from ever changing
                  it again.
                type: boolean
              customKeyStoreId:
                description: The custom key store of a key whose origin is AWS_CLOUDHSM
                  or EXTERNAL_KEY_STORE. Fixed at creation.
                maxLength: 64
                minLength: 1
                type: string
              deletionPolicy:
                default: Retain
                description: 'What deleting this object does in AWS: Retain (the default)
                  or Delete.'
                enum:
                - Retain
                - Delete
                type: string
              description:
                description: The key's description.
                maxLength: 8192
                type: string
              enableKeyRotation:
                description: Rotate the key material automatically. Removing this
                  field leaves rotation as it is.
                type: boolean
              enabled:
                description: 'Whether the key can be used. Default: true, except under
                  adopt or observeOnly.'
                type: boolean
              exportTo:
                description: From the first Ready on, keep the resource's name and
                  ARN in a ConfigMap that this object owns.
                properties:
                  configMapName:
                    description: The ConfigMap's name, in this namespace. One that
                      Settle did not make is never overwritten.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                required:
                - configMapName
                type: object
                x-kubernetes-map-type: atomic
              forceDestroy:
                description: With deletionPolicy Delete, delete the key although a
                  bucket or trail in AWS may still need it, or it has replicas. Data
                  under it becomes unreadable.
                type: boolean
              grants:
                description: KMS grants, which allow use of the key apart from its
                  policy. Other people's grants are left alone.
                items:
                  properties:
                    constraints:
                      description: Limits on the requests that the grant allows.
                      properties:
                        encryptionContextEquals:
                          additionalProperties:
                            maxLength: 384
                            type: string
                          description: The request's encryption context must have
                            exactly these pairs.
                          maxProperties: 8
                          minProperties: 1
                          type: object
                        encryptionContextSubset:
                          additionalProperties:
                            maxLength: 384
                            type: string
                          description: The request's encryption context must have
                            at least these pairs.
                          maxProperties: 8
                          minProperties: 1
                          type: object
                        sourceArn:
                          description: The request must be made on behalf of the resource
                            with this ARN.
                          maxLength: 512
                          pattern: '^arn:'
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-validations:
                      - message: give encryptionContextEquals or encryptionContextSubset,
                          not both
                        rule: '!(has(self.encryptionContextEquals) && has(self.encryptionContextSubset))'
                    granteePrincipal:
                      description: The ARN of the role, user or account root that
                        may use the key.
                      maxLength: 256
                      pattern: ^arn:[a-z-]+:(iam|sts)::[0-9]{12}:[a-zA-Z0-9_+=,.@:/-]+$
                      type: string
                    granteeServicePrincipal:
                      description: The AWS service that may use the key, instead of
                        a granteePrincipal.
                      maxLength: 128
                      pattern: ^[a-z0-9-]+([.][a-z0-9-]+)+$
                      type: string
                    name:
                      description: The grant's name in KMS, unique in this list.
                      maxLength: 256
                      pattern: ^[a-zA-Z0-9:/_-]+$
                      type: string
                    operations:
                      description: What the grantee may do.
                      items:
                        enum:
                        - CreateGrant
                        - Decapsulate
                        - Decrypt
                        - DeriveSharedSecret
                        - DescribeKey
                        - Encapsulate
                        - Encrypt
                        - GenerateDataKey
                        - GenerateDataKeyPair
                        - GenerateDataKeyPairWithoutPlaintext
                        - GenerateDataKeyWithoutPlaintext
                        - GenerateMac
                        - GetPublicKey
                        - ReEncryptFrom
                        - ReEncryptTo
                        - RetireGrant
                        - Sign
                        - Verify
                        - VerifyMac
                        type: string
                      maxItems: 32
                      minItems: 1
                      type: array
                    retiringPrincipal:
                      description: The ARN of a principal that may retire the grant.
                        Settle then creates it again.
                      maxLength: 256
                      pattern: ^arn:[a-z-]+:(iam|sts)::[0-9]{12}:[a-zA-Z0-9_+=,.@:/-]+$
                      type: string
                    retiringServicePrincipal:
                      description: An AWS service that may retire the grant, instead
                        of a retiringPrincipal.
                      maxLength: 128
                      pattern: ^[a-z0-9-]+([.][a-z0-9-]+)+$
                      type: string
                  required:
                  - name
                  - operations
                  type: object
                  x-kubernetes-validations:
                  - message: give exactly one of granteePrincipal and granteeServicePrincipal
                    rule: has(self.granteePrincipal) != has(self.granteeServicePrincipal)
                  - message: give retiringPrincipal or retiringServicePrincipal, not
                      both
                    rule: '!(has(self.retiringPrincipal) && has(self.retiringServicePrincipal))'
                  - message: granteeServicePrincipal needs constraints.sourceArn,
                      and retiringPrincipal or retiringServicePrincipal
                    rule: '!has(self.granteeServicePrincipal) || (has(self.constraints)
                      && has(self.constraints.sourceArn) && (has(self.retiringPrincipal)
                      || has(self.retiringServicePrincipal)))'
                maxItems: 1000
                nullable: true
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              interval:
                description: 'Time between drift checks, such as 90s or 1h. Default:
                  the controller''s --resync.'
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: interval must be at least a second, written like 90s, 10m
                    or 1h30m
                  rule: self.matches('^([0-9]{1,6}[hms])+$') && duration(self) >=
                    duration('1s')
              keyId:
                description: The id or ARN of the key to adopt or observe. Fixed at
                  creation.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: keyId must be a key's id or ARN; an alias can move, so
                    give the key that it points to
                  rule: self.matches('^(arn:[a-z-]+:kms:[a-z0-9-]+:[0-9]{12}:key/)?[0-9a-z-]+$')
              keySpec:
                description: 'The type of key material. Default: SYMMETRIC_DEFAULT.
                  Fixed at creation.'
                enum:
                - SYMMETRIC_DEFAULT
                - RSA_2048
                - RSA_3072
                - RSA_4096
                - ECC_NIST_P256
                - ECC_NIST_P384
                - ECC_NIST_P521
                - ECC_NIST_EDWARDS25519
                - ECC_SECG_P256K1
                - HMAC_224
                - HMAC_256
                - HMAC_384
                - HMAC_512
                - ML_DSA_44
                - ML_DSA_65
                - ML_DSA_87
                - ML_KEM_512
                - ML_KEM_768
                - ML_KEM_1024
                - SM2
                type: string
              keyUsage:
                description: 'What the key is for. Default: ENCRYPT_DECRYPT. Fixed
                  at creation.'
                enum:
                - ENCRYPT_DECRYPT
                - SIGN_VERIFY
                - GENERATE_VERIFY_MAC
                - KEY_AGREEMENT
                - ENCAPSULATE_DECAPSULATE
                type: string
              multiRegion:
                description: Create a multi-region primary key. Fixed at creation.
                type: boolean
              observeOnly:
                description: Read and report differences, but never write or delete.
                type: boolean
              origin:
                description: 'Where the key material comes from. With EXTERNAL, the
                  key waits until you import it. Default: AWS_KMS. Fixed at creation.'
                enum:
                - AWS_KMS
                - EXTERNAL
                - AWS_CLOUDHSM
                - EXTERNAL_KEY_STORE
                type: string
              pendingWindowInDays:
                description: 'Days that KMS waits before it deletes the key. Default:
                  30.'
                format: int32
                maximum: 30
                minimum: 7
                type: integer
              policy:
                description: The whole key policy, apart from what Settle adds for
                  other objects, as a YAML object or a string of JSON. Removing this
                  field leaves the policy as it is.
                x-kubernetes-preserve-unknown-fields: true
              primaryKeyArn:
                description: The same by ARN. The primary must belong to this namespace,
                  or to nobody where adoption is allowed. Fixed at creation.
                maxLength: 256
                type: string
                x-kubernetes-validations:
                - message: primaryKeyArn must be the ARN of a multi-region key, whose
                    id starts with mrk-
                  rule: self.matches('^arn:[a-z-]+:kms:[a-z0-9-]+:[0-9]{12}:key/mrk-[0-9a-z-]+$')
              primaryKeyRef:
                description: Make this key a replica of that multi-region KmsKey,
                  which is in the same account and another region. Fixed at creation.
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
                x-kubernetes-map-type: atomic
              region:
                description: 'The AWS region. Default: the account''s, else the controller''s.
                  Fixed at creation.'
                maxLength: 32
                pattern: ^[a-z]{2,4}(-[a-z]+)+-[0-9]+$
                type: string
              rotationPeriodInDays:
                description: 'Days between rotations. Default: 365.'
                format: int32
                maximum: 2560
                minimum: 90
                type: integer
              sharedWith:
                description: The other namespaces that may refer to this KmsKey. Who
                  may use the key in AWS is still up to its policy.
                items:
                  properties:
                    namespaceSelector:
                      description: The namespaces, by label. An empty selector selects
                        all.
                      properties:
                        matchExpressions:
                          description: Requirements that a namespace's labels must
                            all meet.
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
                            - message: In and NotIn need values; Exists and DoesNotExist
                                take none
                              rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                                && size(self.values) > 0)
                          maxItems: 64
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Labels that a namespace must have.
                          type: object
                      type: object
                    namespaces:
                      description: The namespaces, by name.
                      items:
                        pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        type: string
                      type: array
                    uses:
                      description: What those namespaces may refer to this object
                        for.
                      items:
                        enum:
                        - Encryption
                        type: string
                      maxItems: 8
                      minItems: 1
                      type: array
                  required:
                  - uses
                  type: object
                  x-kubernetes-validations:
                  - message: give exactly one of namespaces and namespaceSelector
                    rule: has(self.namespaces) != has(self.namespaceSelector)
                maxItems: 64
                type: array
              suspend:
                description: Do nothing until this is unset.
                type: boolean
              tags:
                additionalProperties:
                  maxLength: 256
                  type: string
                description: Tags to keep on the resource. They win over --default-tag,
                  and other people's tags are left alone.
                maxProperties: 49
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: 'tag keys under settle.dev/ and aws: are reserved: choose
                    another key'
                  rule: self.all(k, !k.startsWith('settle.dev/') && !k.matches('^(?i)aws:'))
                - message: a tag key has 1 to 128 characters
                  rule: self.all(k, size(k) >= 1 && size(k) <= 128)
              xksKeyId:
                description: The external key of a key whose origin is EXTERNAL_KEY_STORE.
                  Fixed at creation.
                maxLength: 128
                pattern: ^[a-zA-Z0-9_.-]+$
                type: string
            type: object
            x-kubernetes-validations:
            - message: 'region is fixed at creation: restore it, or create a new object'
              rule: has(self.region) == has(oldSelf.region) && (!has(self.region)
                || self.region == oldSelf.region)
            - message: 'accountRef is fixed at creation: restore it, or create a new
                object'
              rule: has(self.accountRef) == has(oldSelf.accountRef) && (!has(self.accountRef)
                || self.accountRef == oldSelf.accountRef)
            - message: 'adopt writes and observeOnly never does: set one of them'
              rule: '!(has(self.adopt) && self.adopt && has(self.observeOnly) && self.observeOnly)'
            - message: 'keyId is fixed at creation: restore it, or create a new object'
              rule: has(self.keyId) == has(oldSelf.keyId) && (!has(self.keyId) ||
                self.keyId == oldSelf.keyId)
            - message: 'keySpec is fixed at creation: restore it, or create a new
                object'
              rule: has(self.keySpec) == has(oldSelf.keySpec) && (!has(self.keySpec)
                || self.keySpec == oldSelf.keySpec)
            - message: 'keyUsage is fixed at creation: restore it, or create a new
                object'
              rule: has(self.keyUsage) == has(oldSelf.keyUsage) && (!has(self.keyUsage)
                || self.keyUsage == oldSelf.keyUsage)
            - message: 'multiRegion is fixed at creation: restore it, or create a
                new object'
              rule: has(self.multiRegion) == has(oldSelf.multiRegion) && (!has(self.multiRegion)
                || self.multiRegion == oldSelf.multiRegion)
            - message: 'primaryKeyRef is fixed at creation: restore it, or create
                a new object'
              rule: has(self.primaryKeyRef) == has(oldSelf.primaryKeyRef) && (!has(self.primaryKeyRef)
                || self.primaryKeyRef == oldSelf.primaryKeyRef)
            - message: 'primaryKeyArn is fixed at creation: restore it, or create
                a new object'
              rule: has(self.primaryKeyArn) == has(oldSelf.primaryKeyArn) && (!has(self.primaryKeyArn)
                || self.primaryKeyArn == oldSelf.primaryKeyArn)
            - message: 'origin is fixed at creation: restore it, or create a new object'
              rule: has(self.origin) == has(oldSelf.origin) && (!has(self.origin)
                || self.origin == oldSelf.origin)
            - message: 'customKeyStoreId is fixed at creation: restore it, or create
                a new object'
              rule: has(self.customKeyStoreId) == has(oldSelf.customKeyStoreId) &&
                (!has(self.customKeyStoreId) || self.customKeyStoreId == oldSelf.customKeyStoreId)
            - message: 'xksKeyId is fixed at creation: restore it, or create a new
                object'
              rule: has(self.xksKeyId) == has(oldSelf.xksKeyId) && (!has(self.xksKeyId)
                || self.xksKeyId == oldSelf.xksKeyId)
            - message: 'rotationPeriodInDays needs enableKeyRotation: true'
              rule: '!has(self.rotationPeriodInDays) || (has(self.enableKeyRotation)
                && self.enableKeyRotation)'
            - message: 'only SYMMETRIC_DEFAULT keys rotate: remove enableKeyRotation'
              rule: '!(has(self.enableKeyRotation) && self.enableKeyRotation && ((has(self.keySpec)
                && self.keySpec != ''SYMMETRIC_DEFAULT'') || (has(self.keyUsage) &&
                self.keyUsage != ''ENCRYPT_DECRYPT'')))'
            - message: 'a key holds 50 tags and Settle needs three of them: give at
                most 47 tags'
              rule: '!has(self.tags) || size(self.tags) <= 47 || has(self.keyId) ||
                ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly))'
            - message: with keySpec SYMMETRIC_DEFAULT, set keyUsage to ENCRYPT_DECRYPT
              rule: '!has(self.keySpec) || !self.keySpec.startsWith(''SYMMETRIC_DEFAULT'')
                || (has(self.keyUsage) ? self.keyUsage in [''ENCRYPT_DECRYPT''] :
                true)'
            - message: with keySpec RSA_*, set keyUsage to ENCRYPT_DECRYPT or SIGN_VERIFY
              rule: '!has(self.keySpec) || !self.keySpec.startsWith(''RSA_'') || (has(self.keyUsage)
                ? self.keyUsage in [''ENCRYPT_DECRYPT'', ''SIGN_VERIFY''] : true)'
            - message: with keySpec ECC_NIST_P*, set keyUsage to SIGN_VERIFY or KEY_AGREEMENT
              rule: '!has(self.keySpec) || !self.keySpec.startsWith(''ECC_NIST_P'')
                || (has(self.keyUsage) ? self.keyUsage in [''SIGN_VERIFY'', ''KEY_AGREEMENT'']
                : has(self.keyId) || ((has(self.adopt) && self.adopt) || (has(self.observeOnly)
                && self.observeOnly)))'
            - message: with keySpec ECC_NIST_EDWARDS25519, set keyUsage to SIGN_VERIFY
              rule: '!has(self.keySpec) || !self.keySpec.startsWith(''ECC_NIST_EDWARDS25519'')
                || (has(self.keyUsage) ? self.keyUsage in [''SIGN_VERIFY''] : has(self.keyId)
                || ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly)))'
            - message: with keySpec ECC_SECG_P256K1, set keyUsage to SIGN_VERIFY
              rule: '!has(self.keySpec) || !self.keySpec.startsWith(''ECC_SECG_P256K1'')
                || (has(self.keyUsage) ? self.keyUsage in [''SIGN_VERIFY''] : has(self.keyId)
                || ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly)))'
            - message: with keySpec HMAC_*, set keyUsage to GENERATE_VERIFY_MAC
              rule: '!has(self.keySpec) || !self.keySpec.startsWith(''HMAC_'') ||
                (has(self.keyUsage) ? self.keyUsage in [''GENERATE_VERIFY_MAC''] :
                has(self.keyId) || ((has(self.adopt) && self.adopt) || (has(self.observeOnly)
                && self.observeOnly)))'
            - message: with keySpec ML_DSA_*, set keyUsage to SIGN_VERIFY
              rule: '!has(self.keySpec) || !self.keySpec.startsWith(''ML_DSA_'') ||
                (has(self.keyUsage) ? self.keyUsage in [''SIGN_VERIFY''] : has(self.keyId)
                || ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly)))'
            - message: with keySpec ML_KEM_*, set keyUsage to ENCAPSULATE_DECAPSULATE
              rule: '!has(self.keySpec) || !self.keySpec.startsWith(''ML_KEM_'') ||
                (has(self.keyUsage) ? self.keyUsage in [''ENCAPSULATE_DECAPSULATE'']
                : has(self.keyId) || ((has(self.adopt) && self.adopt) || (has(self.observeOnly)
                && self.observeOnly)))'
            - message: with keySpec SM2, set keyUsage to ENCRYPT_DECRYPT or SIGN_VERIFY
                or KEY_AGREEMENT
              rule: '!has(self.keySpec) || !self.keySpec.startsWith(''SM2'') || (has(self.keyUsage)
                ? self.keyUsage in [''ENCRYPT_DECRYPT'', ''SIGN_VERIFY'', ''KEY_AGREEMENT'']
                : true)'
            - message: 'a key is symmetric by default, and only encrypts: set a keySpec
                that suits this keyUsage'
              rule: has(self.keySpec) || !has(self.keyUsage) || self.keyUsage == 'ENCRYPT_DECRYPT'
                || has(self.keyId) || ((has(self.adopt) && self.adopt) || (has(self.observeOnly)
                && self.observeOnly))
            - message: give primaryKeyRef or primaryKeyArn, not both
              rule: '!(has(self.primaryKeyRef) && has(self.primaryKeyArn))'
            - message: a replica needs a region, other than its primary's
              rule: '!(has(self.primaryKeyRef) || has(self.primaryKeyArn)) || (has(self.region))'
            - message: 'a replica cannot be in its primary''s region: choose another
                region'
              rule: '!has(self.primaryKeyArn) || !has(self.region) || !self.primaryKeyArn.contains('':kms:''
                + self.region + '':'')'
            - message: 'a replica has the keySpec of its primary: set it there'
              rule: '!(has(self.primaryKeyRef) || has(self.primaryKeyArn)) || (!has(self.keySpec))'
            - message: 'a replica has the keyUsage of its primary: set it there'
              rule: '!(has(self.primaryKeyRef) || has(self.primaryKeyArn)) || (!has(self.keyUsage))'
            - message: 'a replica has the multiRegion of its primary: set it there'
              rule: '!(has(self.primaryKeyRef) || has(self.primaryKeyArn)) || (!has(self.multiRegion))'
            - message: 'a replica has the origin of its primary: set it there'
              rule: '!(has(self.primaryKeyRef) || has(self.primaryKeyArn)) || (!has(self.origin))'
            - message: 'a replica has the enableKeyRotation of its primary: set it
                there'
              rule: '!(has(self.primaryKeyRef) || has(self.primaryKeyArn)) || (!has(self.enableKeyRotation))'
            - message: 'customKeyStoreId goes with origin AWS_CLOUDHSM or EXTERNAL_KEY_STORE:
                give both, or neither'
              rule: 'has(self.customKeyStoreId) ? (has(self.origin) && self.origin
                in [''AWS_CLOUDHSM'', ''EXTERNAL_KEY_STORE'']) : (!(has(self.origin)
                && self.origin in [''AWS_CLOUDHSM'', ''EXTERNAL_KEY_STORE'']) || ((has(self.adopt)
                && self.adopt) || (has(self.observeOnly) && self.observeOnly)))'
            - message: 'xksKeyId goes with origin EXTERNAL_KEY_STORE: give both, or
                neither'
              rule: 'has(self.xksKeyId) ? (has(self.origin) && self.origin in [''EXTERNAL_KEY_STORE''])
                : (!(has(self.origin) && self.origin in [''EXTERNAL_KEY_STORE''])
                || ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly)))'
            - message: 'a key in a custom key store is symmetric and in one region:
                remove keySpec and multiRegion'
              rule: '!(has(self.origin) && self.origin in [''AWS_CLOUDHSM'', ''EXTERNAL_KEY_STORE''])
                || ((!has(self.keySpec) || self.keySpec == ''SYMMETRIC_DEFAULT'')
                && !(has(self.multiRegion) && self.multiRegion))'
            - message: 'only keys with origin AWS_KMS rotate automatically: remove
                enableKeyRotation'
              rule: '!has(self.origin) || self.origin == ''AWS_KMS'' || !(has(self.enableKeyRotation)
                && self.enableKeyRotation)'
          status:
            default:
              observedGeneration: -1
            description: What Settle last read from AWS, and what it is waiting for.
            properties:
              accountId:
                description: The account that Settle calls AWS as.
                type: string
              arn:
                description: The resource's ARN, from the moment other objects may
                  rely on it.
                type: string
              breaches:
                description: The Baselines that the object is in breach of.
                items:
                  type: string
                type: array
              conditions:
                description: Ready, and at most one of Reconciling and Stalled.
                items:
                  properties:
                    lastTransitionTime:
                      description: When the condition last changed between True and
                        False.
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
              keyId:
                description: The key's id in KMS.
                type: string
              ledger:
                description: The controller's own records. Not a public interface.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              observedGeneration:
                default: -1
                description: The generation that this status describes; -1 until the
                  controller has seen the object.
                format: int64
                type: integer
              pending:
                description: Each setting that is not yet confirmed.
                items:
                  properties:
                    message:
                      description: What AWS answered, what differs, and what a person
                        could do.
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
              region:
                description: The region that Settle calls AWS in.
                type: string
              warnings:
                description: What matches the spec but cannot work, as far as the
                  objects at hand show, and what a Baseline has to say. It does not
                  affect Ready.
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
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name has at most 100 characters, so that it fits in the
            owner tag: shorten it'
          rule: size(self.metadata.name) <= 100
        - message: 'a key cannot be a replica of itself: name another KmsKey in spec.primaryKeyRef'
          rule: '!has(self.spec.primaryKeyRef) || self.spec.primaryKeyRef.name !=
            self.metadata.name'
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: settle/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: orgtrails.aws.settle.dev
spec:
  group: aws.settle.dev
  names:
    categories:
    - settle
    kind: OrgTrail
    listKind: OrgTrailList
    plural: orgtrails
    singular: orgtrail
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.trailName
      name: Trail
      type: string
    - jsonPath: .status.isLogging
      name: Logging
      type: boolean
    - jsonPath: .status.deliveringSince
      name: Delivering
      type: date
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
        description: A CloudTrail trail, by default a logging, multi-region organization
          trail.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: A CloudTrail trail, by default a logging, multi-region organization
              trail.
            properties:
              accountRef:
                description: 'The AwsAccount to act in. Default: the controller''s
                  own identity. Fixed at creation.'
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
                x-kubernetes-map-type: atomic
              adopt:
                description: Take over a resource that exists. Never creates one,
                  and applies no defaults.
                type: boolean
              advancedEventSelectors:
                description: Advanced event selectors, instead of basic ones.
                items:
                  properties:
                    fieldSelectors:
                      description: Conditions that an event must all meet.
                      items:
                        properties:
                          endsWith:
                            description: The field ends with one of these.
                            items:
                              maxLength: 2048
                              minLength: 1
                              type: string
                            maxItems: 500
                            type: array
                          equals:
                            description: The field equals one of these.
                            items:
                              maxLength: 2048
                              minLength: 1
                              type: string
                            maxItems: 500
                            type: array
                          field:
                            description: The event's field, such as eventCategory
                              or resources.type.
                            maxLength: 1000
                            minLength: 1
                            type: string
                          notEndsWith:
                            description: The field ends with none of these.
                            items:
                              maxLength: 2048
                              minLength: 1
                              type: string
                            maxItems: 500
                            type: array
                          notEquals:
                            description: The field equals none of these.
                            items:
                              maxLength: 2048
                              minLength: 1
                              type: string
                            maxItems: 500
                            type: array
                          notStartsWith:
                            description: The field starts with none of these.
                            items:
                              maxLength: 2048
                              minLength: 1
                              type: string
                            maxItems: 500
                            type: array
                          startsWith:
                            description: The field starts with one of these.
                            items:
                              maxLength: 2048
                              minLength: 1
                              type: string
                            maxItems: 500
                            type: array
                        required:
                        - field
                        type: object
                        x-kubernetes-validations:
                        - message: 'a field selector needs values: give equals, startsWith,
                            endsWith or one of their negations'
                          rule: (has(self.equals) && size(self.equals) > 0) || (has(self.startsWith)
                            && size(self.startsWith) > 0) || (has(self.endsWith) &&
                            size(self.endsWith) > 0) || (has(self.notEquals) && size(self.notEquals)
                            > 0) || (has(self.notStartsWith) && size(self.notStartsWith)
                            > 0) || (has(self.notEndsWith) && size(self.notEndsWith)
                            > 0)
                      maxItems: 32
                      minItems: 1
                      type: array
                    name:
                      description: A label for people.
                      maxLength: 1000
                      type: string
                  required:
                  - fieldSelectors
                  type: object
                  x-kubernetes-validations:
                  - message: 'fieldSelectors needs a category: add one such as {field:
                      eventCategory, equals: [Management]}'
                    rule: self.fieldSelectors.exists(f, f.field == 'eventCategory'
                      && has(f.equals))
                  - message: 'fieldSelectors for Data events need a type: add one
                      such as {field: resources.type, equals: [AWS::S3::Object]}'
                    rule: self.fieldSelectors.exists(f, f.field == 'resources.type')
                      || !self.fieldSelectors.exists(f, f.field == 'eventCategory'
                      && has(f.equals) && size(f.equals) == 1 && f.equals[0] == 'Data')
                maxItems: 500
                type: array
              cloudWatchLogsLogGroupArn:
                description: A CloudWatch Logs group that also receives the events;
                  an empty string declares that there is none.
                maxLength: 2048
                type: string
              cloudWatchLogsRoleArn:
                description: The role that CloudTrail assumes to write to that log
                  group. status.requiredRolePolicy has what it needs.
                maxLength: 2048
                type: string
              deletionPolicy:
                default: Retain
                description: 'What deleting this object does in AWS: Retain (the default)
                  or Delete.'
                enum:
                - Retain
                - Delete
                type: string
              enableLogFileValidation:
                description: 'Deliver digests that prove the logs unchanged. Default:
                  true, except under adopt or observeOnly.'
                type: boolean
              eventSelectors:
                description: 'Basic event selectors. Default, and the meaning of an
                  empty list: all management events.'
                items:
                  properties:
                    dataResources:
                      description: Resources whose data events to record.
                      items:
                        properties:
                          type:
                            description: The type of resource. Other types need advancedEventSelectors.
                            enum:
                            - AWS::S3::Object
                            - AWS::Lambda::Function
                            - AWS::DynamoDB::Table
                            type: string
                          values:
                            description: ARNs, or prefixes of ARNs.
                            items:
                              type: string
                            maxItems: 250
                            type: array
                        required:
                        - type
                        - values
                        type: object
                      maxItems: 250
                      type: array
                    excludeManagementEventSources:
                      description: Services whose management events to leave out.
                      items:
                        enum:
                        - kms.amazonaws.com
                        - rdsdata.amazonaws.com
                        type: string
                      maxItems: 16
                      type: array
                    includeManagementEvents:
                      description: 'Record management events. Default: true.'
                      type: boolean
                    readWriteType:
                      description: 'Which events to record. Default: All.'
                      enum:
                      - All
                      - ReadOnly
                      - WriteOnly
                      type: string
                  type: object
                maxItems: 5
                type: array
              exportTo:
                description: From the first Ready on, keep the resource's name and
                  ARN in a ConfigMap that this object owns.
                properties:
                  configMapName:
                    description: The ConfigMap's name, in this namespace. One that
                      Settle did not make is never overwritten.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                required:
                - configMapName
                type: object
                x-kubernetes-map-type: atomic
              grantAccess:
                description: 'Put the statements that CloudTrail needs in the policies
                  of the referenced Bucket and KmsKey. Default: true.'
                type: boolean
              includeGlobalServiceEvents:
                description: 'Record events of global services such as IAM. Default:
                  true, except under adopt or observeOnly.'
                type: boolean
              insightSelectors:
                description: The Insights to run; an empty list turns them off.
                items:
                  properties:
                    eventCategories:
                      description: 'The events to analyse: Management (the default),
                        Data, or both.'
                      items:
                        enum:
                        - Management
                        - Data
                        type: string
                      type: array
                    insightType:
                      description: What to look for.
                      enum:
                      - ApiCallRateInsight
                      - ApiErrorRateInsight
                      type: string
                  required:
                  - insightType
                  type: object
                maxItems: 8
                type: array
              interval:
                description: 'Time between drift checks, such as 90s or 1h. Default:
                  the controller''s --resync.'
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: interval must be at least a second, written like 90s, 10m
                    or 1h30m
                  rule: self.matches('^([0-9]{1,6}[hms])+$') && duration(self) >=
                    duration('1s')
              isLogging:
                description: 'Whether the trail records events. Default: true, except
                  under adopt or observeOnly, where a stopped trail is Drifted.'
                type: boolean
              isMultiRegionTrail:
                description: 'Record events in every region. Default: true, except
                  under adopt or observeOnly.'
                type: boolean
              isOrganizationTrail:
                description: 'Log every account of the organization. Default: true.
                  Fixed at creation.'
                type: boolean
              kmsKeyId:
                description: The id, ARN or alias of a key that encrypts the logs;
                  an empty string declares that there is none.
                maxLength: 2048
                type: string
              kmsKeyRef:
                description: The KmsKey that encrypts the logs. Removing this field
                  leaves the trail's key as it is.
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                  namespace:
                    description: 'The object''s namespace. Default: that of the object
                      which refers to it. Another one needs the target''s sharedWith.'
                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
                x-kubernetes-map-type: atomic
              observeOnly:
                description: Read and report differences, but never write or delete.
                type: boolean
              region:
                description: 'The AWS region. Default: the account''s, else the controller''s.
                  Fixed at creation.'
                maxLength: 32
                pattern: ^[a-z]{2,4}(-[a-z]+)+-[0-9]+$
                type: string
              s3BucketName:
                description: The name of a bucket that receives the logs. Settle does
                  not write its policy; see status.requiredStatements.
                maxLength: 255
                minLength: 3
                type: string
              s3BucketRef:
                description: The Bucket that receives the logs.
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                  namespace:
                    description: 'The object''s namespace. Default: that of the object
                      which refers to it. Another one needs the target''s sharedWith.'
                    pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
                x-kubernetes-map-type: atomic
              s3KeyPrefix:
                description: The prefix of the log files' keys.
                maxLength: 200
                type: string
              snsTopicName:
                description: The name or ARN of an SNS topic that hears of each log
                  file; an empty string declares that there is none.
                maxLength: 512
                type: string
              suspend:
                description: Do nothing until this is unset.
                type: boolean
              tags:
                additionalProperties:
                  maxLength: 256
                  type: string
                description: Tags to keep on the resource. They win over --default-tag,
                  and other people's tags are left alone.
                maxProperties: 49
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: 'tag keys under settle.dev/ and aws: are reserved: choose
                    another key'
                  rule: self.all(k, !k.startsWith('settle.dev/') && !k.matches('^(?i)aws:'))
                - message: a tag key has 1 to 128 characters
                  rule: self.all(k, size(k) >= 1 && size(k) <= 128)
              trailName:
                description: 'The trail''s name. Default: metadata.name. Fixed at
                  creation.'
                maxLength: 128
                minLength: 3
                type: string
                x-kubernetes-validations:
                - message: trailName has letters and digits with single . _ or - between
                    them, and is not an IP address
                  rule: self.matches('^[a-zA-Z0-9]+([._-][a-zA-Z0-9]+)*$') && !self.matches('^[0-9]+([.][0-9]+){3}$')
            type: object
            x-kubernetes-validations:
            - message: 'region is fixed at creation: restore it, or create a new object'
              rule: has(self.region) == has(oldSelf.region) && (!has(self.region)
                || self.region == oldSelf.region)
            - message: 'accountRef is fixed at creation: restore it, or create a new
                object'
              rule: has(self.accountRef) == has(oldSelf.accountRef) && (!has(self.accountRef)
                || self.accountRef == oldSelf.accountRef)
            - message: 'adopt writes and observeOnly never does: set one of them'
              rule: '!(has(self.adopt) && self.adopt && has(self.observeOnly) && self.observeOnly)'
            - message: 'trailName is fixed at creation: restore it, or create a new
                object'
              rule: has(self.trailName) == has(oldSelf.trailName) && (!has(self.trailName)
                || self.trailName == oldSelf.trailName)
            - message: 'isOrganizationTrail is fixed at creation: restore it, or create
                a new object'
              rule: (!has(self.isOrganizationTrail) || self.isOrganizationTrail) ==
                (!has(oldSelf.isOrganizationTrail) || oldSelf.isOrganizationTrail)
            - message: give s3BucketRef or s3BucketName, not both
              rule: '!(has(self.s3BucketRef) && has(self.s3BucketName))'
            - message: 'a trail needs a bucket: give s3BucketRef or s3BucketName'
              rule: has(self.s3BucketRef) || has(self.s3BucketName) || ((has(self.adopt)
                && self.adopt) || (has(self.observeOnly) && self.observeOnly))
            - message: 'a multi-region trail records global events: remove includeGlobalServiceEvents,
                or set isMultiRegionTrail: false'
              rule: '!has(self.includeGlobalServiceEvents) || self.includeGlobalServiceEvents
                || (has(self.isMultiRegionTrail) ? !self.isMultiRegionTrail : ((has(self.adopt)
                && self.adopt) || (has(self.observeOnly) && self.observeOnly)))'
            - message: give kmsKeyRef or kmsKeyId, not both
              rule: '!(has(self.kmsKeyRef) && has(self.kmsKeyId))'
            - message: give eventSelectors or advancedEventSelectors, not both
              rule: '!(has(self.eventSelectors) && has(self.advancedEventSelectors))'
            - message: give both cloudWatchLogsLogGroupArn and cloudWatchLogsRoleArn,
                or neither
              rule: (has(self.cloudWatchLogsLogGroupArn) && self.cloudWatchLogsLogGroupArn
                != '') == (has(self.cloudWatchLogsRoleArn) && self.cloudWatchLogsRoleArn
                != '')
          status:
            default:
              observedGeneration: -1
            description: What Settle last read from AWS, and what it is waiting for.
            properties:
              accountId:
                description: The account that Settle calls AWS as.
                type: string
              arn:
                description: The resource's ARN, from the moment other objects may
                  rely on it.
                type: string
              breaches:
                description: The Baselines that the object is in breach of.
                items:
                  type: string
                type: array
              conditions:
                description: Ready, and at most one of Reconciling and Stalled.
                items:
                  properties:
                    lastTransitionTime:
                      description: When the condition last changed between True and
                        False.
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
              deliveringSince:
                description: The time of the first delivery that Settle saw since
                  logging started or a delivery last failed. Absent while none arrive.
                format: date-time
                type: string
              isLogging:
                description: Whether the trail was recording events at the last check.
                type: boolean
              ledger:
                description: The controller's own records. Not a public interface.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              observedGeneration:
                default: -1
                description: The generation that this status describes; -1 until the
                  controller has seen the object.
                format: int64
                type: integer
              pending:
                description: Each setting that is not yet confirmed.
                items:
                  properties:
                    message:
                      description: What AWS answered, what differs, and what a person
                        could do.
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
              region:
                description: The region that Settle calls AWS in.
                type: string
              requiredRolePolicy:
                description: What the IAM role that the spec names needs. Settle neither
                  reads nor writes that role.
                properties:
                  policy:
                    description: Its permissions policy, as JSON that is ready to
                      paste.
                    type: string
                  roleArn:
                    description: The role.
                    type: string
                  trustPolicy:
                    description: Its trust policy, likewise.
                    type: string
                required:
                - roleArn
                - policy
                - trustPolicy
                type: object
              requiredStatements:
                description: Statements that this object needs in policies which Settle
                  does not write.
                items:
                  properties:
                    resource:
                      description: The ARN of the bucket or key whose policy needs
                        them.
                      type: string
                    setting:
                      description: The setting that needs them.
                      type: string
                    statements:
                      description: A JSON list of statements, ready to paste.
                      type: string
                  required:
                  - resource
                  - statements
                  type: object
                type: array
              trailName:
                description: The trail's name in CloudTrail.
                type: string
              warnings:
                description: What matches the spec but cannot work, as far as the
                  objects at hand show, and what a Baseline has to say. It does not
                  affect Ready.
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
        - message: 'metadata.name has at most 100 characters, so that it fits in the
            owner tag: shorten it'
          rule: size(self.metadata.name) <= 100
        - message: 'metadata.name is not a valid trail name (at least 3 characters,
            no two separators in a row, no IP address): set spec.trailName'
          rule: has(self.spec.trailName) || (size(self.metadata.name) >= 3 && self.metadata.name.matches('^[a-zA-Z0-9]+([._-][a-zA-Z0-9]+)*$')
            && !self.metadata.name.matches('^[0-9]+([.][0-9]+){3}$'))
        - message: 'in spec.advancedEventSelectors, a NetworkActivity selector needs
            one source: add one such as {field: eventSource, equals: [kms.amazonaws.com]},
            and a selector for each other source'
          rule: has(self.status) || (!has(self.spec.advancedEventSelectors) || self.spec.advancedEventSelectors.all(s,
            !s.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals)
            && size(f.equals) == 1 && f.equals[0] == 'NetworkActivity') || s.fieldSelectors.exists(f,
            f.field == 'eventSource' && has(f.equals) && size(f.equals) == 1 && !((has(f.startsWith)
            && size(f.startsWith) > 0) || (has(f.endsWith) && size(f.endsWith) > 0)
            || (has(f.notEquals) && size(f.notEquals) > 0) || (has(f.notStartsWith)
            && size(f.notStartsWith) > 0) || (has(f.notEndsWith) && size(f.notEndsWith)
            > 0)))))
        - message: 'in spec.advancedEventSelectors, a NetworkActivity selector needs
            one source: add one such as {field: eventSource, equals: [kms.amazonaws.com]},
            and a selector for each other source'
          rule: (!has(self.spec.advancedEventSelectors) || self.spec.advancedEventSelectors.all(s,
            !s.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals)
            && size(f.equals) == 1 && f.equals[0] == 'NetworkActivity') || s.fieldSelectors.exists(f,
            f.field == 'eventSource' && has(f.equals) && size(f.equals) == 1 && !((has(f.startsWith)
            && size(f.startsWith) > 0) || (has(f.endsWith) && size(f.endsWith) > 0)
            || (has(f.notEquals) && size(f.notEquals) > 0) || (has(f.notStartsWith)
            && size(f.notStartsWith) > 0) || (has(f.notEndsWith) && size(f.notEndsWith)
            > 0))))) || !(!has(oldSelf.spec.advancedEventSelectors) || oldSelf.spec.advancedEventSelectors.all(s,
            !s.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals)
            && size(f.equals) == 1 && f.equals[0] == 'NetworkActivity') || s.fieldSelectors.exists(f,
            f.field == 'eventSource' && has(f.equals) && size(f.equals) == 1 && !((has(f.startsWith)
            && size(f.startsWith) > 0) || (has(f.endsWith) && size(f.endsWith) > 0)
            || (has(f.notEquals) && size(f.notEquals) > 0) || (has(f.notStartsWith)
            && size(f.notStartsWith) > 0) || (has(f.notEndsWith) && size(f.notEndsWith)
            > 0)))))
        - message: 'in spec.advancedEventSelectors, errorCode takes only equals: [VpceAccessDenied]'
          rule: has(self.status) || (!has(self.spec.advancedEventSelectors) || self.spec.advancedEventSelectors.all(s,
            s.fieldSelectors.all(f, f.field != 'errorCode' || (has(f.equals) && size(f.equals)
            == 1 && !((has(f.startsWith) && size(f.startsWith) > 0) || (has(f.endsWith)
            && size(f.endsWith) > 0) || (has(f.notEquals) && size(f.notEquals) > 0)
            || (has(f.notStartsWith) && size(f.notStartsWith) > 0) || (has(f.notEndsWith)
            && size(f.notEndsWith) > 0)) && f.equals[0] == 'VpceAccessDenied'))))
        - message: 'in spec.advancedEventSelectors, errorCode takes only equals: [VpceAccessDenied]'
          rule: (!has(self.spec.advancedEventSelectors) || self.spec.advancedEventSelectors.all(s,
            s.fieldSelectors.all(f, f.field != 'errorCode' || (has(f.equals) && size(f.equals)
            == 1 && !((has(f.startsWith) && size(f.startsWith) > 0) || (has(f.endsWith)
            && size(f.endsWith) > 0) || (has(f.notEquals) && size(f.notEquals) > 0)
            || (has(f.notStartsWith) && size(f.notStartsWith) > 0) || (has(f.notEndsWith)
            && size(f.notEndsWith) > 0)) && f.equals[0] == 'VpceAccessDenied'))))
            || !(!has(oldSelf.spec.advancedEventSelectors) || oldSelf.spec.advancedEventSelectors.all(s,
            s.fieldSelectors.all(f, f.field != 'errorCode' || (has(f.equals) && size(f.equals)
            == 1 && !((has(f.startsWith) && size(f.startsWith) > 0) || (has(f.endsWith)
            && size(f.endsWith) > 0) || (has(f.notEquals) && size(f.notEquals) > 0)
            || (has(f.notStartsWith) && size(f.notStartsWith) > 0) || (has(f.notEndsWith)
            && size(f.notEndsWith) > 0)) && f.equals[0] == 'VpceAccessDenied'))))
        - message: 'in spec.advancedEventSelectors, a NetworkActivity selector cannot
            test readOnly or resources: use eventName, errorCode or vpcEndpointId'
          rule: has(self.status) || (!has(self.spec.advancedEventSelectors) || self.spec.advancedEventSelectors.all(s,
            !s.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals)
            && size(f.equals) == 1 && f.equals[0] == 'NetworkActivity') || s.fieldSelectors.all(f,
            !(f.field in ['readOnly', 'resources.type', 'resources.ARN']))))
        - message: 'in spec.advancedEventSelectors, a NetworkActivity selector cannot
            test readOnly or resources: use eventName, errorCode or vpcEndpointId'
          rule: (!has(self.spec.advancedEventSelectors) || self.spec.advancedEventSelectors.all(s,
            !s.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals)
            && size(f.equals) == 1 && f.equals[0] == 'NetworkActivity') || s.fieldSelectors.all(f,
            !(f.field in ['readOnly', 'resources.type', 'resources.ARN'])))) || !(!has(oldSelf.spec.advancedEventSelectors)
            || oldSelf.spec.advancedEventSelectors.all(s, !s.fieldSelectors.exists(f,
            f.field == 'eventCategory' && has(f.equals) && size(f.equals) == 1 &&
            f.equals[0] == 'NetworkActivity') || s.fieldSelectors.all(f, !(f.field
            in ['readOnly', 'resources.type', 'resources.ARN']))))
        - message: 'in spec.advancedEventSelectors, errorCode and vpcEndpointId need
            {field: eventCategory, equals: [NetworkActivity]}'
          rule: has(self.status) || (!has(self.spec.advancedEventSelectors) || self.spec.advancedEventSelectors.all(s,
            s.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals)
            && size(f.equals) == 1 && f.equals[0] == 'NetworkActivity') || s.fieldSelectors.all(f,
            !(f.field in ['errorCode', 'vpcEndpointId']))))
        - message: 'in spec.advancedEventSelectors, errorCode and vpcEndpointId need
            {field: eventCategory, equals: [NetworkActivity]}'
          rule: (!has(self.spec.advancedEventSelectors) || self.spec.advancedEventSelectors.all(s,
            s.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals)
            && size(f.equals) == 1 && f.equals[0] == 'NetworkActivity') || s.fieldSelectors.all(f,
            !(f.field in ['errorCode', 'vpcEndpointId'])))) || !(!has(oldSelf.spec.advancedEventSelectors)
            || oldSelf.spec.advancedEventSelectors.all(s, s.fieldSelectors.exists(f,
            f.field == 'eventCategory' && has(f.equals) && size(f.equals) == 1 &&
            f.equals[0] == 'NetworkActivity') || s.fieldSelectors.all(f, !(f.field
            in ['errorCode', 'vpcEndpointId']))))
    served: true
    storage: true
    subresources:
      status: {}
