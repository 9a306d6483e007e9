---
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
        description: >-
          Statements in the policy of a Bucket. Several BucketPolicies may name one
          bucket.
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
            description: >-
              Statements in the policy of a Bucket. Several BucketPolicies may name one
              bucket.
            properties:
              allow:
                description: >-
                  Access for IAM principals. Settle also writes what they need in the policies of
                  the bucket's keys in this namespace.
                items:
                  properties:
                    access:
                      description: >-
                        Read lists and gets objects and their versions. Write puts and deletes objects,
                        but no old version.
                      enum:
                      - Read
                      - Write
                      - ReadWrite
                      type: string
                    prefix:
                      description: "The start of the objects' keys, as plain text. Default: the whole bucket."
                      maxLength: 1024
                      type: string
                      x-kubernetes-validations:
                      - message: "prefix is the plain start of a key, and takes no wildcard: remove the *"
                        rule: "!self.endsWith('*')"
                    principals:
                      description: >-
                        The ARNs of roles, users or accounts' roots. They may hold $(partition) and
                        $(accountId).
                      items:
                        maxLength: 700
                        pattern: >-
                          ^arn:([a-z-]+|[$][(]partition[)]):(iam|sts)::([0-9]{12}|[$][(]accountId[)]):(root|(role|user|assumed-role)/[^*? ]+)$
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
                description: >-
                  Write a Deny even if it locks Settle out of the bucket. Only the account's root
                  user can then remove it.
                type: boolean
              deletionPolicy:
                default: Delete
                description: "What deleting this object does to its statements: Delete (the default) or Retain."
                enum:
                - Retain
                - Delete
                type: string
              exclusive:
                description: >-
                  Remove statements that no object declares, instead of reporting them. Grants
                  are kept.
                type: boolean
              policy:
                description: >-
                  The policy document, as a YAML object or a string of JSON. Its strings may hold
                  placeholders such as $(bucketArn). Give at least one of policy, presets and
                  allow.
                x-kubernetes-preserve-unknown-fields: true
              presets:
                description: >-
                  Statements that Settle writes for you, by name. Several objects may name the
                  same preset.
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
            - message: "bucketRef is fixed at creation: restore it, or create a new object"
              rule: >-
                has(self.bucketRef) == has(oldSelf.bucketRef) && (!has(self.bucketRef) ||
                self.bucketRef == oldSelf.bucketRef)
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
                description: >-
                  Statements in the bucket's policy that no object declares, by Sid or else by a
                  hash of their content.
                items:
                  type: string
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
