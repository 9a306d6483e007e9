---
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
        description: A CloudTrail trail, by default a logging, multi-region organization trail.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: A CloudTrail trail, by default a logging, multi-region organization trail.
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
                            description: The event's field, such as eventCategory or resources.type.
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
                        - message: "a field selector needs values: give equals, startsWith, endsWith or one of their negations"
                          rule: >-
                            (has(self.equals) && size(self.equals) > 0) || (has(self.startsWith) &&
                            size(self.startsWith) > 0) || (has(self.endsWith) && size(self.endsWith) > 0) ||
                            (has(self.notEquals) && size(self.notEquals) > 0) || (has(self.notStartsWith) &&
                            size(self.notStartsWith) > 0) || (has(self.notEndsWith) && size(self.notEndsWith) > 0)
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
                  - message: "fieldSelectors needs a category: add one such as {field: eventCategory, equals: [Management]}"
                    rule: self.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals))
                  - message: "fieldSelectors for Data events need a type: add one such as {field: resources.type, equals: [AWS::S3::Object]}"
                    rule: >-
                      self.fieldSelectors.exists(f, f.field == 'resources.type') ||
                      !self.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals) && size(f.equals) == 1
                      && f.equals[0] == 'Data')
                maxItems: 500
                type: array
              cloudWatchLogsLogGroupArn:
                description: >-
                  A CloudWatch Logs group that also receives the events; an empty string declares
                  that there is none.
                maxLength: 2048
                type: string
              cloudWatchLogsRoleArn:
                description: >-
                  The role that CloudTrail assumes to write to that log group.
                  status.requiredRolePolicy has what it needs.
                maxLength: 2048
                type: string
              deletionPolicy:
                default: Retain
                description: "What deleting this object does in AWS: Retain (the default) or Delete."
                enum:
                - Retain
                - Delete
                type: string
              enableLogFileValidation:
                description: "Deliver digests that prove the logs unchanged. Default: true, except under adopt or observeOnly."
                type: boolean
              eventSelectors:
                description: "Basic event selectors. Default, and the meaning of an empty list: all management events."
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
                      description: "Record management events. Default: true."
                      type: boolean
                    readWriteType:
                      description: "Which events to record. Default: All."
                      enum:
                      - All
                      - ReadOnly
                      - WriteOnly
                      type: string
                  type: object
                maxItems: 5
                type: array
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
              grantAccess:
                description: "Put the statements that CloudTrail needs in the policies of the referenced Bucket and KmsKey. Default: true."
                type: boolean
              includeGlobalServiceEvents:
                description: "Record events of global services such as IAM. Default: true, except under adopt or observeOnly."
                type: boolean
              insightSelectors:
                description: The Insights to run; an empty list turns them off.
                items:
                  properties:
                    eventCategories:
                      description: "The events to analyse: Management (the default), Data, or both."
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
                description: "Time between drift checks, such as 90s or 1h. Default: the controller's --resync."
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: interval must be at least a second, written like 90s, 10m or 1h30m
                  rule: self.matches('^([0-9]{1,6}[hms])+$') && duration(self) >= duration('1s')
              isLogging:
                description: "Whether the trail records events. Default: true, except under adopt or observeOnly, where a stopped trail is Drifted."
                type: boolean
              isMultiRegionTrail:
                description: "Record events in every region. Default: true, except under adopt or observeOnly."
                type: boolean
              isOrganizationTrail:
                description: "Log every account of the organization. Default: true. Fixed at creation."
                type: boolean
              kmsKeyId:
                description: >-
                  The id, ARN or alias of a key that encrypts the logs; an empty string declares
                  that there is none.
                maxLength: 2048
                type: string
              kmsKeyRef:
                description: >-
                  The KmsKey that encrypts the logs. Removing this field leaves the trail's key
                  as it is.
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
                x-kubernetes-map-type: atomic
              observeOnly:
                description: Read and report differences, but never write or delete.
                type: boolean
              region:
                description: "The AWS region. Default: the account's, else the controller's. Fixed at creation."
                maxLength: 32
                pattern: ^[a-z]{2,4}(-[a-z]+)+-[0-9]+$
                type: string
              s3BucketName:
                description: >-
                  The name of a bucket that receives the logs. Settle does not write its policy;
                  see status.requiredStatements.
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
                    description: "The object's namespace. Default: that of the object which refers to it. Another one needs the target's sharedWith."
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
                description: >-
                  The name or ARN of an SNS topic that hears of each log file; an empty string
                  declares that there is none.
                maxLength: 512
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
              trailName:
                description: "The trail's name. Default: metadata.name. Fixed at creation."
                maxLength: 128
                minLength: 3
                type: string
                x-kubernetes-validations:
                - message: >-
                    trailName has letters and digits with single . _ or - between them, and is not
                    an IP address
                  rule: >-
                    self.matches('^[a-zA-Z0-9]+([._-][a-zA-Z0-9]+)*$') &&
                    !self.matches('^[0-9]+([.][0-9]+){3}$')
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
            - message: "trailName is fixed at creation: restore it, or create a new object"
              rule: >-
                has(self.trailName) == has(oldSelf.trailName) && (!has(self.trailName) ||
                self.trailName == oldSelf.trailName)
            - message: "isOrganizationTrail is fixed at creation: restore it, or create a new object"
              rule: >-
                (!has(self.isOrganizationTrail) || self.isOrganizationTrail) ==
                (!has(oldSelf.isOrganizationTrail) || oldSelf.isOrganizationTrail)
            - message: give s3BucketRef or s3BucketName, not both
              rule: "!(has(self.s3BucketRef) && has(self.s3BucketName))"
            - message: "a trail needs a bucket: give s3BucketRef or s3BucketName"
              rule: >-
                has(self.s3BucketRef) || has(self.s3BucketName) || ((has(self.adopt) &&
                self.adopt) || (has(self.observeOnly) && self.observeOnly))
            - message: "a multi-region trail records global events: remove includeGlobalServiceEvents, or set isMultiRegionTrail: false"
              rule: "!has(self.includeGlobalServiceEvents) || self.includeGlobalServiceEvents || (has(self.isMultiRegionTrail) ? !self.isMultiRegionTrail : ((has(self.adopt) && self.adopt) || (has(self.observeOnly) && self.observeOnly)))"
            - message: give kmsKeyRef or kmsKeyId, not both
              rule: "!(has(self.kmsKeyRef) && has(self.kmsKeyId))"
            - message: give eventSelectors or advancedEventSelectors, not both
              rule: "!(has(self.eventSelectors) && has(self.advancedEventSelectors))"
            - message: give both cloudWatchLogsLogGroupArn and cloudWatchLogsRoleArn, or neither
              rule: >-
                (has(self.cloudWatchLogsLogGroupArn) && self.cloudWatchLogsLogGroupArn != '')
                == (has(self.cloudWatchLogsRoleArn) && self.cloudWatchLogsRoleArn != '')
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
              deliveringSince:
                description: >-
                  The time of the first delivery that Settle saw since logging started or a
                  delivery last failed. Absent while none arrive.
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
              requiredRolePolicy:
                description: >-
                  What the IAM role that the spec names needs. Settle neither reads nor writes
                  that role.
                properties:
                  policy:
                    description: Its permissions policy, as JSON that is ready to paste.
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
              trailName:
                description: The trail's name in CloudTrail.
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
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: "metadata.name has at most 100 characters, so that it fits in the owner tag: shorten it"
          rule: size(self.metadata.name) <= 100
        - message: "metadata.name is not a valid trail name (at least 3 characters, no two separators in a row, no IP address): set spec.trailName"
          rule: >-
            has(self.spec.trailName) || (size(self.metadata.name) >= 3 &&
            self.metadata.name.matches('^[a-zA-Z0-9]+([._-][a-zA-Z0-9]+)*$') &&
            !self.metadata.name.matches('^[0-9]+([.][0-9]+){3}$'))
        - message: "in spec.advancedEventSelectors, a NetworkActivity selector needs one source: add one such as {field: eventSource, equals: [kms.amazonaws.com]}, and a selector for each other source"
          rule: >-
            has(self.status) || (!has(self.spec.advancedEventSelectors) ||
            self.spec.advancedEventSelectors.all(s, !s.fieldSelectors.exists(f, f.field == 'eventCategory' &&
            has(f.equals) && size(f.equals) == 1 && f.equals[0] == 'NetworkActivity') ||
            s.fieldSelectors.exists(f, f.field == 'eventSource' && has(f.equals) &&
            size(f.equals) == 1 && !((has(f.startsWith) && size(f.startsWith) > 0) || (has(f.endsWith) &&
            size(f.endsWith) > 0) || (has(f.notEquals) && size(f.notEquals) > 0) ||
            (has(f.notStartsWith) && size(f.notStartsWith) > 0) || (has(f.notEndsWith) &&
            size(f.notEndsWith) > 0)))))
        - message: "in spec.advancedEventSelectors, a NetworkActivity selector needs one source: add one such as {field: eventSource, equals: [kms.amazonaws.com]}, and a selector for each other source"
          rule: >-
            (!has(self.spec.advancedEventSelectors) ||
            self.spec.advancedEventSelectors.all(s, !s.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals) &&
            size(f.equals) == 1 && f.equals[0] == 'NetworkActivity') ||
            s.fieldSelectors.exists(f, f.field == 'eventSource' && has(f.equals) && size(f.equals) == 1 &&
            !((has(f.startsWith) && size(f.startsWith) > 0) || (has(f.endsWith) && size(f.endsWith) >
            0) || (has(f.notEquals) && size(f.notEquals) > 0) || (has(f.notStartsWith) &&
            size(f.notStartsWith) > 0) || (has(f.notEndsWith) && size(f.notEndsWith) > 0))))) ||
            !(!has(oldSelf.spec.advancedEventSelectors) ||
            oldSelf.spec.advancedEventSelectors.all(s, !s.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals)
            && size(f.equals) == 1 && f.equals[0] == 'NetworkActivity') ||
            s.fieldSelectors.exists(f, f.field == 'eventSource' && has(f.equals) && size(f.equals) == 1 &&
            !((has(f.startsWith) && size(f.startsWith) > 0) || (has(f.endsWith) &&
            size(f.endsWith) > 0) || (has(f.notEquals) && size(f.notEquals) > 0) || (has(f.notStartsWith)
            && size(f.notStartsWith) > 0) || (has(f.notEndsWith) && size(f.notEndsWith) >
            0)))))
        - message: "in spec.advancedEventSelectors, errorCode takes only equals: [VpceAccessDenied]"
          rule: >-
            has(self.status) || (!has(self.spec.advancedEventSelectors) ||
            self.spec.advancedEventSelectors.all(s, s.fieldSelectors.all(f, f.field != 'errorCode' ||
            (has(f.equals) && size(f.equals) == 1 && !((has(f.startsWith) && size(f.startsWith) > 0)
            || (has(f.endsWith) && size(f.endsWith) > 0) || (has(f.notEquals) &&
            size(f.notEquals) > 0) || (has(f.notStartsWith) && size(f.notStartsWith) > 0) ||
            (has(f.notEndsWith) && size(f.notEndsWith) > 0)) && f.equals[0] == 'VpceAccessDenied'))))
        - message: "in spec.advancedEventSelectors, errorCode takes only equals: [VpceAccessDenied]"
          rule: >-
            (!has(self.spec.advancedEventSelectors) ||
            self.spec.advancedEventSelectors.all(s, s.fieldSelectors.all(f, f.field != 'errorCode' || (has(f.equals) &&
            size(f.equals) == 1 && !((has(f.startsWith) && size(f.startsWith) > 0) || (has(f.endsWith)
            && size(f.endsWith) > 0) || (has(f.notEquals) && size(f.notEquals) > 0) ||
            (has(f.notStartsWith) && size(f.notStartsWith) > 0) || (has(f.notEndsWith) &&
            size(f.notEndsWith) > 0)) && f.equals[0] == 'VpceAccessDenied')))) ||
            !(!has(oldSelf.spec.advancedEventSelectors) || oldSelf.spec.advancedEventSelectors.all(s,
            s.fieldSelectors.all(f, f.field != 'errorCode' || (has(f.equals) && size(f.equals) == 1 &&
            !((has(f.startsWith) && size(f.startsWith) > 0) || (has(f.endsWith) &&
            size(f.endsWith) > 0) || (has(f.notEquals) && size(f.notEquals) > 0) ||
            (has(f.notStartsWith) && size(f.notStartsWith) > 0) || (has(f.notEndsWith) && size(f.notEndsWith) >
            0)) && f.equals[0] == 'VpceAccessDenied'))))
        - message: "in spec.advancedEventSelectors, a NetworkActivity selector cannot test readOnly or resources: use eventName, errorCode or vpcEndpointId"
          rule: >-
            has(self.status) || (!has(self.spec.advancedEventSelectors) ||
            self.spec.advancedEventSelectors.all(s, !s.fieldSelectors.exists(f, f.field == 'eventCategory' &&
            has(f.equals) && size(f.equals) == 1 && f.equals[0] == 'NetworkActivity') ||
            s.fieldSelectors.all(f, !(f.field in ['readOnly', 'resources.type',
            'resources.ARN']))))
        - message: "in spec.advancedEventSelectors, a NetworkActivity selector cannot test readOnly or resources: use eventName, errorCode or vpcEndpointId"
          rule: >-
            (!has(self.spec.advancedEventSelectors) ||
            self.spec.advancedEventSelectors.all(s, !s.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals) &&
            size(f.equals) == 1 && f.equals[0] == 'NetworkActivity') || s.fieldSelectors.all(f,
            !(f.field in ['readOnly', 'resources.type', 'resources.ARN'])))) ||
            !(!has(oldSelf.spec.advancedEventSelectors) || oldSelf.spec.advancedEventSelectors.all(s,
            !s.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals) &&
            size(f.equals) == 1 && f.equals[0] == 'NetworkActivity') || s.fieldSelectors.all(f,
            !(f.field in ['readOnly', 'resources.type', 'resources.ARN']))))
        - message: "in spec.advancedEventSelectors, errorCode and vpcEndpointId need {field: eventCategory, equals: [NetworkActivity]}"
          rule: >-
            has(self.status) || (!has(self.spec.advancedEventSelectors) ||
            self.spec.advancedEventSelectors.all(s, s.fieldSelectors.exists(f, f.field == 'eventCategory' &&
            has(f.equals) && size(f.equals) == 1 && f.equals[0] == 'NetworkActivity') ||
            s.fieldSelectors.all(f, !(f.field in ['errorCode', 'vpcEndpointId']))))
        - message: "in spec.advancedEventSelectors, errorCode and vpcEndpointId need {field: eventCategory, equals: [NetworkActivity]}"
          rule: >-
            (!has(self.spec.advancedEventSelectors) ||
            self.spec.advancedEventSelectors.all(s, s.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals) &&
            size(f.equals) == 1 && f.equals[0] == 'NetworkActivity') || s.fieldSelectors.all(f,
            !(f.field in ['errorCode', 'vpcEndpointId'])))) ||
            !(!has(oldSelf.spec.advancedEventSelectors) || oldSelf.spec.advancedEventSelectors.all(s,
            s.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals) && size(f.equals) == 1 &&
            f.equals[0] == 'NetworkActivity') || s.fieldSelectors.all(f, !(f.field in
            ['errorCode', 'vpcEndpointId']))))
    served: true
    storage: true
    subresources:
      status: {}
