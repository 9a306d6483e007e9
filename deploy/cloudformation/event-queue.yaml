AWSTemplateFormatVersion: "2010-09-09"
Description: >-
  Sends changes of S3 buckets, KMS keys and CloudTrail trails to the queue that Settle reads. Deploy it with the same
  parameters in each account and region, the queue's own first.

Parameters:
  QueueAccountId:
    Type: String
    AllowedPattern: "[0-9]{12}"
    Description: The account of the controller's own identity.
  QueueRegion:
    Type: String
    AllowedPattern: "[a-z]+(-[a-z]+)+-[0-9]+"
    Description: The region for the queue.
  OrganizationId:
    Type: String
    Default: ""
    AllowedPattern: "(o-[a-z0-9]{10,32})?"
    Description: The organization whose accounts may send events. Without it, only the queue's account may.
  Name:
    Type: String
    Default: settle
    AllowedPattern: "[A-Za-z0-9_-]{1,64}"
    Description: The name of the queue and of its event bus. Each installation of Settle needs its own.

Conditions:
  HasQueue: !And
    - !Equals [!Ref AWS::AccountId, !Ref QueueAccountId]
    - !Equals [!Ref AWS::Region, !Ref QueueRegion]
  AdmitsOrganization: !And
    - !Condition HasQueue
    - !Not [!Equals [!Ref OrganizationId, ""]]

Resources:
  # A rule cannot send to a queue in another region, but can to an event bus there.
  Bus:
    Type: AWS::Events::EventBus
    Condition: HasQueue
    Properties:
      Name: !Ref Name

  BusPolicy:
    Type: AWS::Events::EventBusPolicy
    Condition: AdmitsOrganization
    Properties:
      EventBusName: !Ref Bus
      StatementId: Organization
      Statement:
        Effect: Allow
        Principal: "*"
        Action: events:PutEvents
        Resource: !GetAtt Bus.Arn
        Condition:
          StringEquals:
            aws:PrincipalOrgID: !Ref OrganizationId

  Queue:
    Type: AWS::SQS::Queue
    Condition: HasQueue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      QueueName: !Ref Name
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 86400

  QueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Condition: HasQueue
    Properties:
      Queues: [!Ref Queue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt Queue.Arn
            Condition:
              ArnEquals:
                aws:SourceArn: !GetAtt ToQueue.Arn
          # An IAM policy in this account would otherwise be enough to forge an event.
          - Effect: Deny
            Principal: "*"
            Action: sqs:SendMessage
            Resource: !GetAtt Queue.Arn
            Condition:
              ArnNotEquals:
                aws:SourceArn: !GetAtt ToQueue.Arn

  # EventBridge refuses these sources from anybody but AWS's own services.
  ToQueue:
    Type: AWS::Events::Rule
    Condition: HasQueue
    Properties:
      EventBusName: !Ref Bus
      EventPattern:
        source: [aws.s3, aws.kms, aws.cloudtrail]
      Targets:
        - Id: queue
          Arn: !GetAtt Queue.Arn

  SenderRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sts:AssumeRole
            Condition:
              StringEquals:
                aws:SourceAccount: !Ref AWS::AccountId
      Policies:
        - PolicyName: SendToSettle
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: events:PutEvents
                Resource: !Sub arn:${AWS::Partition}:events:${QueueRegion}:${QueueAccountId}:event-bus/${Name}

  # A rule in this state gets no read-only calls. The category keeps out the data events of a trail that logs objects.
  ToBus:
    Type: AWS::Events::Rule
    Properties:
      State: ENABLED
      EventPattern:
        source: [aws.s3, aws.kms, aws.cloudtrail]
        detail-type: [AWS API Call via CloudTrail]
        detail:
          eventCategory: [Management]
          errorCode: [{exists: false}]
      Targets:
        - Id: bus
          RoleArn: !GetAtt SenderRole.Arn
          Arn: !If
            - HasQueue
            - !GetAtt Bus.Arn
            - !Sub arn:${AWS::Partition}:events:${QueueRegion}:${QueueAccountId}:event-bus/${Name}

Outputs:
  QueueUrl:
    Condition: HasQueue
    Description: The value for Settle's --event-queue.
    Value: !Ref Queue
