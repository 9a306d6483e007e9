---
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
        description: A KMS key, or a replica of one, with its policy, rotation, aliases and grants.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: A KMS key, or a replica of one, with its policy, rotation, aliases and grants.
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
              aliases:
                description: Aliases to point at the key, with or without the leading alias/.
                items:
                  maxLength: 256
                  type: string
                maxItems: 49
                type: array
                x-kubernetes-validations:
                - message: an alias has 1 to 250 letters, digits, /, _ and - after alias/
                  rule: >-
                    self.all(a, a.matches('^[a-zA-Z0-9/_-]+$') && a != 'alias/' &&
                    (a.startsWith('alias/') || size(a) <= 250))
                - message: "aliases under aws/ and settle/ are reserved: choose another name"
                  rule: self.all(a, !a.matches('^(alias/)?(aws|settle)/'))
              bypassPolicyLockoutSafetyCheck:
                description: Write a policy even if it stops Settle from ever changing it again.
                type: boolean
              customKeyStoreId:
                description: >-
                  The custom key store of a key whose origin is AWS_CLOUDHSM or
                  EXTERNAL_KEY_STORE. Fixed at creation.
                maxLength: 64
                minLength: 1
                type: string
              deletionPolicy:
                default: Retain
                description: "What deleting this object does in AWS: Retain (the default) or Delete."
                enum:
                - Retain
                - Delete
                type: string
              description:
                description: The key's description.
                maxLength: 8192
                type: string
              enableKeyRotation:
                description: >-
                  Rotate the key material automatically. Removing this field leaves rotation as
                  it is.
                type: boolean
              enabled:
                description: "Whether the key can be used. Default: true, except under adopt or observeOnly."
                type: boolean
              exportTo:
                description: >-
                  From the first Ready on, keep the resource's name and ARN in a ConfigMap that
                  this object owns.
                properties:
                  configMapName:
                    description: >-
                      The ConfigMap's name, in this namespace. One that Settle did not make is never
                      overwritten.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                required:
                - configMapName
                type: object
                x-kubernetes-map-type: atomic
              forceDestroy:
                description: >-
                  With deletionPolicy Delete, delete the key although a bucket or trail in AWS
                  may still need it, or it has replicas. Data under it becomes unreadable.
                type: boolean
              grants:
                description: >-
                  KMS grants, which allow use of the key apart from its policy. Other people's
                  grants are left alone.
                items:
                  properties:
                    constraints:
                      description: Limits on the requests that the grant allows.
                      properties:
                        encryptionContextEquals:
                          additionalProperties:
                            maxLength: 384
                            type: string
                          description: The request's encryption context must have exactly these pairs.
                          maxProperties: 8
                          minProperties: 1
                          type: object
                        encryptionContextSubset:
                          additionalProperties:
                            maxLength: 384
                            type: string
                          description: The request's encryption context must have at least these pairs.
                          maxProperties: 8
                          minProperties: 1
                          type: object
                        sourceArn:
                          description: The request must be made on behalf of the resource with this ARN.
                          maxLength: 512
                          pattern: "^arn:"
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-validations:
                      - message: give encryptionContextEquals or encryptionContextSubset, not both
                        rule: "!(has(self.encryptionContextEquals) && has(self.encryptionContextSubset))"
                    granteePrincipal:
                      description: The ARN of the role, user or account root that may use the key.
                      maxLength: 256
                      pattern: ^arn:[a-z-]+:(iam|sts)::[0-9]{12}:[a-zA-Z0-9_+=,.@:/-]+$
                      type: string
                    granteeServicePrincipal:
                      description: The AWS service that may use the key, instead of a granteePrincipal.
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
                      description: The ARN of a principal that may retire the grant. Settle then creates it again.
                      maxLength: 256
                      pattern: ^arn:[a-z-]+:(iam|sts)::[0-9]{12}:[a-zA-Z0-9_+=,.@:/-]+$
                      type: string
                    retiringServicePrincipal:
                      description: An AWS service that may retire the grant, instead of a retiringPrincipal.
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
                  - message: give retiringPrincipal or retiringServicePrincipal, not both
                    rule: "!(has(self.retiringPrincipal) && has(self.retiringServicePrincipal))"
                  - message: >-
                      granteeServicePrincipal needs constraints.sourceArn, and retiringPrincipal or
                      retiringServicePrincipal
                    rule: "!has(self.granteeServicePrincipal) || (has(self.constraints) && has(self.constraints.sourceArn) && (has(self.retiringPrincipal) || has(self.retiringServicePrincipal)))"
                maxItems: 1000
                nullable: true
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              interval:
                description: "Time between drift checks, such as 90s or 1h. Default: the controller's --resync."
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: interval must be at least a second, written like 90s, 10m or 1h30m
                  rule: self.matches('^([0-9]{1,6}[hms])+$') && duration(self) >= duration('1s')
              keyId:
                description: The id or ARN of the key to adopt or observe. Fixed at creation.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: >-
                    keyId must be a key's id or ARN; an alias can move, so give the key that it
                    points to
                  rule: self.matches('^(arn:[a-z-]+:kms:[a-z0-9-]+:[0-9]{12}:key/)?[0-9a-z-]+$')
              keySpec:
                description: "The type of key material. Default: SYMMETRIC_DEFAULT. Fixed at creation."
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
                description: "What the key is for. Default: ENCRYPT_DECRYPT. Fixed at creation."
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
                description: "Where the key material comes from. With EXTERNAL, the key waits until you import it. Default: AWS_KMS. Fixed at creation."
                enum:
                - AWS_KMS
                - EXTERNAL
                - AWS_CLOUDHSM
                - EXTERNAL_KEY_STORE
                type: string
              pendingWindowInDays:
                description: "Days that KMS waits before it deletes the key. Default: 30."
                format: int32
                maximum: 30
                minimum: 7
                type: integer
              policy:
                description: >-
                  The whole key policy, apart from what Settle adds for other objects, as a YAML
                  object or a string of JSON. Removing this field leaves the policy as it is.
                x-kubernetes-preserve-unknown-fields: true
              primaryKeyArn:
                description: >-
                  The same by ARN. The primary must belong to this namespace, or to nobody where
                  adoption is allowed. Fixed at creation.
                maxLength: 256
                type: string
                x-kubernetes-validations:
                - message: primaryKeyArn must be the ARN of a multi-region key, whose id starts with mrk-
                  rule: self.matches('^arn:[a-z-]+:kms:[a-z0-9-]+:[0-9]{12}:key/mrk-[0-9a-z-]+$')
              primaryKeyRef:
                description: >-
                  Make this key a replica of that multi-region KmsKey, which is in the same
                  account and another region. Fixed at creation.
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
                description: "The AWS region. Default: the account's, else the controller's. Fixed at creation."
                maxLength: 32
                pattern: ^[a-z]{2,4}(-[a-z]+)+-[0-9]+$
                type: string
              rotationPeriodInDays:
                description: "Days between rotations. Default: 365."
                format: int32
                maximum: 2560
                minimum: 90
                type: integer
              sharedWith:
                description: >-
                  The other namespaces that may refer to this KmsKey. Who may use the key in AWS
                  is still up to its policy.
                items:
                  properties:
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
                    namespaces:
                      description: The namespaces, by name.
                      items:
                        pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        type: string
                      type: array
                    uses:
                      description: What those namespaces may refer to this object for.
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
              xksKeyId:
                description: The external key of a key whose origin is EXTERNAL_KEY_STORE. Fixed at creation.
                maxLength: 128
                pattern: ^[a-zA-Z0-9_.-]+$
                type: string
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
            - message: "keyId is fixed at creation: restore it, or create a new object"
              rule: >-
                has(self.keyId) == has(oldSelf.keyId) && (!has(self.keyId) || self.keyId ==
                oldSelf.keyId)
            - message: "keySpec is fixed at creation: restore it, or create a new object"
              rule: >-
                has(self.keySpec) == has(oldSelf.keySpec) && (!has(self.keySpec) ||
                self.keySpec == oldSelf.keySpec)
            - message: "keyUsage is fixed at creation: restore it, or create a new object"
              rule: >-
                has(self.keyUsage) == has(oldSelf.keyUsage) && (!has(self.keyUsage) ||
                self.keyUsage == oldSelf.keyUsage)
            - message: "multiRegion is fixed at creation: restore it, or create a new object"
              rule: >-
                has(self.multiRegion) == has(oldSelf.multiRegion) && (!has(self.multiRegion) ||
                self.multiRegion == oldSelf.multiRegion)
            - message: "primaryKeyRef is fixed at creation: restore it, or create a new object"
              rule: >-
                has(self.primaryKeyRef) == has(oldSelf.primaryKeyRef) &&
                (!has(self.primaryKeyRef) || self.primaryKeyRef == oldSelf.primaryKeyRef)
            - message: "primaryKeyArn is fixed at creation: restore it, or create a new object"
              rule: >-
                has(self.primaryKeyArn) == has(oldSelf.primaryKeyArn) &&
                (!has(self.primaryKeyArn) || self.primaryKeyArn == oldSelf.primaryKeyArn)
            - message: "origin is fixed at creation: restore it, or create a new object"
              rule: >-
                has(self.origin) == has(oldSelf.origin) && (!has(self.origin) || self.origin ==
                oldSelf.origin)
            - message: "customKeyStoreId is fixed at creation: restore it, or create a new object"
              rule: >-
                has(self.customKeyStoreId) == has(oldSelf.customKeyStoreId) &&
                (!has(self.customKeyStoreId) || self.customKeyStoreId == oldSelf.customKeyStoreId)
            - message: "xksKeyId is fixed at creation: restore it, or create a new object"
              rule: >-
                has(self.xksKeyId) == has(oldSelf.xksKeyId) && (!has(self.xksKeyId) ||
                self.xksKeyId == oldSelf.xksKeyId)
            - message: "rotationPeriodInDays needs enableKeyRotation: true"
              rule: "!has(self.rotationPeriodInDays) || (has(self.enableKeyRotation) && self.enableKeyRotation)"
            - message: "only SYMMETRIC_DEFAULT keys rotate: remove enableKeyRotation"
              rule: "!(has(self.enableKeyRotation) && self.enableKeyRotation && ((has(self.keySpec) && self.keySpec != 'SYMMETRIC_DEFAULT') || (has(self.keyUsage) && self.keyUsage != 'ENCRYPT_DECRYPT')))"
            - message: "a key holds 50 tags and Settle needs three of them: give at most 47 tags"
              rule: "!has(self.tags) || size(self.tags) <= 47 || has(self.keyId) || ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly))"
            - message: with keySpec SYMMETRIC_DEFAULT, set keyUsage to ENCRYPT_DECRYPT
              rule: "!has(self.keySpec) || !self.keySpec.startsWith('SYMMETRIC_DEFAULT') || (has(self.keyUsage) ? self.keyUsage in ['ENCRYPT_DECRYPT'] : true)"
            - message: with keySpec RSA_*, set keyUsage to ENCRYPT_DECRYPT or SIGN_VERIFY
              rule: "!has(self.keySpec) || !self.keySpec.startsWith('RSA_') || (has(self.keyUsage) ? self.keyUsage in ['ENCRYPT_DECRYPT', 'SIGN_VERIFY'] : true)"
            - message: with keySpec ECC_NIST_P*, set keyUsage to SIGN_VERIFY or KEY_AGREEMENT
              rule: "!has(self.keySpec) || !self.keySpec.startsWith('ECC_NIST_P') || (has(self.keyUsage) ? self.keyUsage in ['SIGN_VERIFY', 'KEY_AGREEMENT'] : has(self.keyId) || ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly)))"
            - message: with keySpec ECC_NIST_EDWARDS25519, set keyUsage to SIGN_VERIFY
              rule: "!has(self.keySpec) || !self.keySpec.startsWith('ECC_NIST_EDWARDS25519') || (has(self.keyUsage) ? self.keyUsage in ['SIGN_VERIFY'] : has(self.keyId) || ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly)))"
            - message: with keySpec ECC_SECG_P256K1, set keyUsage to SIGN_VERIFY
              rule: "!has(self.keySpec) || !self.keySpec.startsWith('ECC_SECG_P256K1') || (has(self.keyUsage) ? self.keyUsage in ['SIGN_VERIFY'] : has(self.keyId) || ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly)))"
            - message: with keySpec HMAC_*, set keyUsage to GENERATE_VERIFY_MAC
              rule: "!has(self.keySpec) || !self.keySpec.startsWith('HMAC_') || (has(self.keyUsage) ? self.keyUsage in ['GENERATE_VERIFY_MAC'] : has(self.keyId) || ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly)))"
            - message: with keySpec ML_DSA_*, set keyUsage to SIGN_VERIFY
              rule: "!has(self.keySpec) || !self.keySpec.startsWith('ML_DSA_') || (has(self.keyUsage) ? self.keyUsage in ['SIGN_VERIFY'] : has(self.keyId) || ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly)))"
            - message: with keySpec ML_KEM_*, set keyUsage to ENCAPSULATE_DECAPSULATE
              rule: "!has(self.keySpec) || !self.keySpec.startsWith('ML_KEM_') || (has(self.keyUsage) ? self.keyUsage in ['ENCAPSULATE_DECAPSULATE'] : has(self.keyId) || ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly)))"
            - message: >-
                with keySpec SM2, set keyUsage to ENCRYPT_DECRYPT or SIGN_VERIFY or
                KEY_AGREEMENT
              rule: "!has(self.keySpec) || !self.keySpec.startsWith('SM2') || (has(self.keyUsage) ? self.keyUsage in ['ENCRYPT_DECRYPT', 'SIGN_VERIFY', 'KEY_AGREEMENT'] : true)"
            - message: "a key is symmetric by default, and only encrypts: set a keySpec that suits this keyUsage"
              rule: >-
                has(self.keySpec) || !has(self.keyUsage) || self.keyUsage == 'ENCRYPT_DECRYPT'
                || has(self.keyId) || ((has(self.adopt) && self.adopt) || (has(self.observeOnly)
                && self.observeOnly))
            - message: give primaryKeyRef or primaryKeyArn, not both
              rule: "!(has(self.primaryKeyRef) && has(self.primaryKeyArn))"
            - message: a replica needs a region, other than its primary's
              rule: "!(has(self.primaryKeyRef) || has(self.primaryKeyArn)) || (has(self.region))"
            - message: "a replica cannot be in its primary's region: choose another region"
              rule: "!has(self.primaryKeyArn) || !has(self.region) || !self.primaryKeyArn.contains(':kms:' + self.region + ':')"
            - message: "a replica has the keySpec of its primary: set it there"
              rule: "!(has(self.primaryKeyRef) || has(self.primaryKeyArn)) || (!has(self.keySpec))"
            - message: "a replica has the keyUsage of its primary: set it there"
              rule: "!(has(self.primaryKeyRef) || has(self.primaryKeyArn)) || (!has(self.keyUsage))"
            - message: "a replica has the multiRegion of its primary: set it there"
              rule: "!(has(self.primaryKeyRef) || has(self.primaryKeyArn)) || (!has(self.multiRegion))"
            - message: "a replica has the origin of its primary: set it there"
              rule: "!(has(self.primaryKeyRef) || has(self.primaryKeyArn)) || (!has(self.origin))"
            - message: "a replica has the enableKeyRotation of its primary: set it there"
              rule: "!(has(self.primaryKeyRef) || has(self.primaryKeyArn)) || (!has(self.enableKeyRotation))"
            - message: "customKeyStoreId goes with origin AWS_CLOUDHSM or EXTERNAL_KEY_STORE: give both, or neither"
              rule: "has(self.customKeyStoreId) ? (has(self.origin) && self.origin in ['AWS_CLOUDHSM', 'EXTERNAL_KEY_STORE']) : (!(has(self.origin) && self.origin in ['AWS_CLOUDHSM', 'EXTERNAL_KEY_STORE']) || ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly)))"
            - message: "xksKeyId goes with origin EXTERNAL_KEY_STORE: give both, or neither"
              rule: "has(self.xksKeyId) ? (has(self.origin) && self.origin in ['EXTERNAL_KEY_STORE']) : (!(has(self.origin) && self.origin in ['EXTERNAL_KEY_STORE']) || ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly)))"
            - message: "a key in a custom key store is symmetric and in one region: remove keySpec and multiRegion"
              rule: "!(has(self.origin) && self.origin in ['AWS_CLOUDHSM', 'EXTERNAL_KEY_STORE']) || ((!has(self.keySpec) || self.keySpec == 'SYMMETRIC_DEFAULT') && !(has(self.multiRegion) && self.multiRegion))"
            - message: "only keys with origin AWS_KMS rotate automatically: remove enableKeyRotation"
              rule: "!has(self.origin) || self.origin == 'AWS_KMS' || !(has(self.enableKeyRotation) && self.enableKeyRotation)"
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
              keyId:
                description: The key's id in KMS.
                type: string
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
        type: object
        x-kubernetes-validations:
        - message: "metadata.name has at most 100 characters, so that it fits in the owner tag: shorten it"
          rule: size(self.metadata.name) <= 100
        - message: "a key cannot be a replica of itself: name another KmsKey in spec.primaryKeyRef"
          rule: "!has(self.spec.primaryKeyRef) || self.spec.primaryKeyRef.name != self.metadata.name"
    served: true
    storage: true
    subresources:
      status: {}
