---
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
        description: An IAM role that Settle assumes, and the namespaces that may use it.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: An IAM role that Settle assumes, and the namespaces that may use it.
            properties:
              allowAdoption:
                description: Let objects take over existing resources in this account with adopt.
                type: boolean
              externalId:
                description: The external id that the roles' trust policies ask for.
                maxLength: 1224
                minLength: 2
                pattern: ^[a-zA-Z0-9_+=,.@:/-]*$
                type: string
              namespaceSelector:
                description: >-
                  Selects by label the namespaces that may use this account. An empty selector
                  selects all.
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
                description: >-
                  The namespaces that may use this account. Without this or namespaceSelector,
                  none may.
                items:
                  type: string
                type: array
              readOnlyRoleArn:
                description: >-
                  The role that plan, import and inventory assume instead, in the same account.
                  The controller never does.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: readOnlyRoleArn must look like arn:aws:iam::123456789012:role/name
                  rule: self.matches('^arn:[a-z-]+:iam::[0-9]{12}:role/.+$')
              region:
                description: "The region of objects that name none. Default: the controller's."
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
              rule: "!(has(self.namespaces) && has(self.namespaceSelector))"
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
