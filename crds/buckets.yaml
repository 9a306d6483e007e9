---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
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
              accountRef:
                description: "The AwsAccount to act in. Default: the controller's own identity. Fixed at creation."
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
                description: Take over a resource that exists. Never creates one, and applies no defaults.
                type: boolean
              bucketName:
                description: The bucket's whole name. Fixed at creation.
                maxLength: 63
                minLength: 3
                type: string
                x-kubernetes-validations:
                - message: >-
                    bucketName has lower-case letters, digits, single dots and hyphens, and a
                    letter or digit at both ends
                  rule: self.matches('^[a-z0-9][a-z0-9.-]*[a-z0-9]$') && !self.contains('..')
                - message: bucketName must not look like an IP address
                  rule: "!self.matches('^[0-9]+([.][0-9]+){3}$')"
                - message: "S3 reserves names that end in -s3alias, --ol-s3, .mrap, --x-s3 or --table-s3: choose another bucketName"
                  rule: "!self.matches('(-s3alias|--ol-s3|[.]mrap|--x-s3|--table-s3)$')"
                - message: "S3 reserves names that start with xn--, sthree- or amzn-s3-demo-: choose another bucketName"
                  rule: "!self.matches('^(xn--|sthree-|amzn-s3-demo-)')"
              bucketNamePrefix:
                description: "The start of the bucket's name; 12 hex digits follow, the same ones in a rebuilt cluster. Default: metadata.name and a hyphen. Fixed at creation."
                maxLength: 51
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: >-
                    bucketNamePrefix has lower-case letters, digits, single dots and hyphens, and
                    starts with a letter or digit
                  rule: self.matches('^[a-z0-9][a-z0-9.-]*$') && !self.contains('..')
                - message: "S3 reserves names that start with xn--, sthree- or amzn-s3-demo-: choose another bucketNamePrefix"
                  rule: "!self.matches('^(xn--|sthree-|amzn-s3-demo-)')"
              deletionPolicy:
                default: Retain
                description: "What deleting this object does in AWS: Retain (the default) or Delete."
                enum:
                - Retain
                - Delete
                type: string
              encryption:
                description: Default encryption of new objects. Removing this field leaves it as it is.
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
                    description: The KmsKey, in this namespace.
                    properties:
                      name:
                        description: The object's name.
                        maxLength: 253
                        minLength: 1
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
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: give kmsKeyRef or kmsKeyId, not both
                  rule: "!(has(self.kmsKeyRef) && has(self.kmsKeyId))"
                - message: "sseAlgorithm AES256 takes no key: remove the key, or use aws:kms"
                  rule: "!(has(self.sseAlgorithm) && self.sseAlgorithm == 'AES256' && (has(self.kmsKeyRef) || (has(self.kmsKeyId) && self.kmsKeyId != '')))"
              forceDestroy:
                description: >-
                  With deletionPolicy Delete, first remove every object, version and upload.
                  Never bypasses object lock.
                type: boolean
              interval:
                description: "Time between drift checks, such as 90s or 1h. Default: the controller's --resync."
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: interval must be at least a second, written like 90s, 10m or 1h30m
                  rule: self.matches('^([0-9]{1,6}[hms])+$') && duration(self) >= duration('1s')
              lifecycle:
                description: All of the bucket's lifecycle rules. Removing this field removes them.
                properties:
                  rules:
                    description: The rules; an empty list declares that there are none.
                    items:
                      properties:
                        abortIncompleteMultipartUpload:
                          description: When unfinished multipart uploads are given up.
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
                              description: A day, such as 2030-01-01; S3 acts at midnight UTC.
                              maxLength: 40
                              pattern: >-
                                ^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])(T00:00:00(\.0+)?(Z|\+00:00))?$
                              type: string
                            days:
                              description: Days after an object's creation.
                              format: int32
                              minimum: 1
                              type: integer
                            expiredObjectDeleteMarker:
                              description: Remove delete markers that have no versions behind them.
                              type: boolean
                          type: object
                          x-kubernetes-validations:
                          - message: give exactly one of days, date and expiredObjectDeleteMarker
                            rule: "has(self.days) ? !has(self.date) && !(has(self.expiredObjectDeleteMarker) && self.expiredObjectDeleteMarker) : has(self.date) ? !(has(self.expiredObjectDeleteMarker) && self.expiredObjectDeleteMarker) : has(self.expiredObjectDeleteMarker)"
                        filter:
                          description: "The objects that the rule applies to, which must meet every part. Default: all."
                          properties:
                            objectSizeGreaterThan:
                              description: The objects are larger than this many bytes.
                              format: int64
                              minimum: 0
                              type: integer
                            objectSizeLessThan:
                              description: The objects are smaller than this many bytes.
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
                            rule: "!has(self.objectSizeGreaterThan) || !has(self.objectSizeLessThan) || self.objectSizeGreaterThan < self.objectSizeLessThan"
                        id:
                          description: The rule's name, unique in the bucket.
                          maxLength: 255
                          minLength: 1
                          type: string
                        noncurrentVersionExpiration:
                          description: When noncurrent versions are deleted.
                          properties:
                            newerNoncurrentVersions:
                              description: How many of the newest noncurrent versions are spared.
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
                          - message: give noncurrentDays
                            rule: has(self.noncurrentDays) || has(self.newerNoncurrentVersions)
                        noncurrentVersionTransitions:
                          description: When noncurrent versions move to other storage classes.
                          items:
                            properties:
                              newerNoncurrentVersions:
                                description: How many of the newest noncurrent versions are spared.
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
                          description: "Default: Enabled."
                          enum:
                          - Enabled
                          - Disabled
                          type: string
                        transitions:
                          description: When current versions move to other storage classes.
                          items:
                            properties:
                              date:
                                description: A day, such as 2030-01-01; S3 acts at midnight UTC.
                                maxLength: 40
                                pattern: >-
                                  ^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])(T00:00:00(\.0+)?(Z|\+00:00))?$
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
                      - message: "a lifecycle rule needs an action: add an expiration, a transition or abortIncompleteMultipartUpload"
                        rule: >-
                          has(self.expiration) || has(self.noncurrentVersionExpiration) ||
                          has(self.abortIncompleteMultipartUpload) || (has(self.transitions) && size(self.transitions) >
                          0) || (has(self.noncurrentVersionTransitions) &&
                          size(self.noncurrentVersionTransitions) > 0)
                      - message: "abortIncompleteMultipartUpload cannot go with a tag or size filter: give it a rule of its own"
                        rule: "!(has(self.abortIncompleteMultipartUpload) && has(self.filter) && ((has(self.filter.tags) && size(self.filter.tags) > 0) || has(self.filter.objectSizeGreaterThan) || has(self.filter.objectSizeLessThan)))"
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-map-keys:
                    - id
                    x-kubernetes-list-type: map
                  transitionDefaultMinimumObjectSize:
                    description: "Which small objects transition. Default: all_storage_classes_128K, under which none below 128 KB do."
                    enum:
                    - all_storage_classes_128K
                    - varies_by_storage_class
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              observeOnly:
                description: Read and report differences, but never write or delete.
                type: boolean
              publicAccessBlock:
                description: "The public access block. Default: all four true, except under adopt or observeOnly."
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
                x-kubernetes-map-type: atomic
              region:
                description: "The AWS region. Default: the account's, else the controller's. Fixed at creation."
                maxLength: 32
                pattern: ^[a-z]{2,4}(-[a-z]+)+-[0-9]+$
                type: string
              suspend:
                description: Do nothing until this is unset.
                type: boolean
              tags:
                additionalProperties:
                  maxLength: 256
                  type: string
                description: >-
                  Tags to keep on the resource. They win over --default-tag, and other people's
                  tags are left alone.
                maxProperties: 49
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: "tag keys under settle.dev/ and aws: are reserved: choose another key"
                  rule: self.all(k, !k.startsWith('settle.dev/') && !k.matches('^(?i)aws:'))
                - message: a tag key has 1 to 128 characters
                  rule: self.all(k, size(k) >= 1 && size(k) <= 128)
              versioning:
                description: Object versioning. Removing this field leaves it as it is.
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
                x-kubernetes-map-type: atomic
            type: object
            x-kubernetes-validations:
            - message: "region is fixed at creation: restore it, or create a new object"
              rule: >-
                has(self.region) == has(oldSelf.region) && (!has(self.region) || self.region ==
                oldSelf.region)
            - message: "accountRef is fixed at creation: restore it, or create a new object"
              rule: >-
                has(self.accountRef) == has(oldSelf.accountRef) && (!has(self.accountRef) ||
                self.accountRef == oldSelf.accountRef)
            - message: "adopt writes and observeOnly never does: set one of them"
              rule: "!(has(self.adopt) && self.adopt && has(self.observeOnly) && self.observeOnly)"
            - message: "bucketName is fixed at creation: restore it, or create a new object"
              rule: >-
                has(self.bucketName) == has(oldSelf.bucketName) && (!has(self.bucketName) ||
                self.bucketName == oldSelf.bucketName)
            - message: "bucketNamePrefix is fixed at creation: restore it, or create a new object"
              rule: >-
                has(self.bucketNamePrefix) == has(oldSelf.bucketNamePrefix) &&
                (!has(self.bucketNamePrefix) || self.bucketNamePrefix == oldSelf.bucketNamePrefix)
            - message: give bucketName or bucketNamePrefix, not both
              rule: "!(has(self.bucketName) && has(self.bucketNamePrefix))"
          status:
            default:
              observedGeneration: -1
            description: What Settle last read from AWS, and what it is waiting for.
            properties:
              accountId:
                description: The account that Settle calls AWS as.
                type: string
              arn:
                description: The resource's ARN, from the moment other objects may rely on it.
                type: string
              bucketName:
                description: The bucket's name in S3.
                type: string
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
              region:
                description: The region that Settle calls AWS in.
                type: string
              requiredStatements:
                description: Statements that this object needs in policies which Settle does not write.
                items:
                  properties:
                    resource:
                      description: The ARN of the bucket or key whose policy needs them.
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
                description: >-
                  Statements in the bucket's policy that no object declares, by Sid or else by a
                  hash of their content.
                items:
                  type: string
                type: array
            type: object
        type: object
        x-kubernetes-validations:
        - message: "metadata.name has at most 100 characters, so that it fits in the owner tag: shorten it"
          rule: size(self.metadata.name) <= 100
    served: true
    storage: true
    subresources:
      status: {}
