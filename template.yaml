AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Kodama, characters that remember you, on LINE and Discord

# The local stack is built from this file too: its variables, routes, triggers and permissions.
# Keys are not parameters. `kodama setup` stores them in SSM, under /kodama/<stack name>/.

Parameters:
  TimeZone:
    Description: New people's time zone, such as Asia/Tokyo or Europe/London
    Type: String
    Default: Asia/Tokyo
    AllowedPattern: "[A-Za-z][A-Za-z0-9_+/-]*"
  Language:
    Description: New people's language. With auto, it is the one that each writes in
    Type: String
    Default: auto
    AllowedValues: [auto, ja, en]
  PersonDailyTokens:
    Description: Model tokens that one person may use in a day
    Type: Number
    Default: 600000
    MinValue: 0
  StackDailyTokens:
    Description: Model tokens that everyone together may use in a day
    Type: Number
    Default: 2000000
    MinValue: 0
  PersonDailySpeech:
    Description: Characters of spoken replies that one person may use in a day
    Type: Number
    Default: 10000
    MinValue: 0
  StackDailySpeech:
    Description: Characters of spoken replies that everyone together may use in a day. 0 turns them off
    Type: Number
    Default: 30000
    MinValue: 0
  Pages:
    Description: Whether people can open their journal in a browser, with a link from their chat
    Type: String
    # Without quotes, YAML would read these as true and false.
    Default: "on"
    AllowedValues: ["on", "off"]
  Bedrock:
    Description: Whether the functions may call Amazon Bedrock's models, which need no API key
    Type: String
    Default: "off"
    AllowedValues: ["on", "off"]
  AlarmEmail:
    Description: Optional. Where to write when a message could not be answered
    Type: String
    Default: ""
    AllowedPattern: "([^@ ]+@[^@ ]+)?"
  # These three become variables, and a function's variables may take 4 KB in all.
  Allow:
    Description: Optional. People and rooms served without pairing, as line:ID,discord:ID
    Type: String
    Default: ""
    MaxLength: 1000
  BlockedWords:
    Description: Optional. More words for the guard to refuse, comma-separated
    Type: String
    Default: ""
    MaxLength: 300
  Feeds:
    Description: Optional. RSS or Atom addresses that companions may read, comma-separated
    Type: String
    Default: ""
    MaxLength: 800
  ReplyConcurrency:
    Description: Replies written at once. A new account runs only 10 functions at once, and the webhook needs some
    Type: Number
    Default: 4
    # Listening and banter may keep two of them waiting.
    MinValue: 3
    MaxValue: 1000
  JobConcurrency:
    Description: Workers at once for research, and as many again for exports, summaries and the other background jobs
    Type: Number
    Default: 2
    MinValue: 1
    MaxValue: 500
  Architecture:
    Description: Keep arm64, which is cheaper. To change it, give the same value to `sam build`
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]

Conditions:
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasPages: !Equals [!Ref Pages, "on"]
  HasBedrock: !Equals [!Ref Bedrock, "on"]

Globals:
  Function:
    Runtime: python3.13
    Architectures: [!Ref Architecture]
    # Lambda gives CPU in proportion to memory, and a cold start is all CPU.
    MemorySize: 1024
    Layers: [!Ref Common]
    LoggingConfig:
      LogGroup: !Ref Logs
    Environment:
      Variables:
        KODAMA_STACK: !Ref AWS::StackName
        KODAMA_TABLE: !Ref Table
        KODAMA_BUCKET: !Ref Bucket
        KODAMA_QUEUE_URL: !Ref Queue
        KODAMA_QUEUE_ARN: !GetAtt Queue.Arn
        KODAMA_DEAD_LETTER_URL: !Ref DeadLetters
        KODAMA_MAX_RECEIVES: "4"
        KODAMA_SECRETS: !Sub /kodama/${AWS::StackName}/services
        KODAMA_SCHEDULE_GROUP: !Ref Schedules
        KODAMA_SCHEDULER_ROLE: !GetAtt SchedulerRole.Arn
        KODAMA_ALLOW: !Ref Allow
        KODAMA_TIMEZONE: !Ref TimeZone
        KODAMA_LANGUAGE: !Ref Language
        KODAMA_PERSON_DAILY_TOKENS: !Ref PersonDailyTokens
        KODAMA_STACK_DAILY_TOKENS: !Ref StackDailyTokens
        KODAMA_PERSON_DAILY_SPEECH: !Ref PersonDailySpeech
        KODAMA_STACK_DAILY_SPEECH: !Ref StackDailySpeech
        KODAMA_BLOCKED_WORDS: !Ref BlockedWords
        KODAMA_FEEDS: !Ref Feeds
        KODAMA_JOB_CONCURRENCY: !Ref JobConcurrency
        KODAMA_PAGES: !Ref Pages
        KODAMA_BEDROCK: !Ref Bedrock

Resources:
  # Functions

  Common:
    Type: AWS::Serverless::LayerVersion
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: !Ref Architecture
      # SAM doesn't tell make the architecture, so each has a Makefile of its own.
      ContextPath: !Sub layers/common/${Architecture}
      # The build also needs personas/, and SAM would otherwise run it in a copy of the layer's folder.
      WorkingDirectory: .
    Properties:
      ContentUri: layers/common
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [!Ref Architecture]
      RetentionPolicy: Delete

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      # The default is the pages' throttle, and every other route has its own. It can't be the other way round:
      # API Gateway keeps a removed route's settings and then refuses to update, so Pages couldn't be turned off.
      DefaultRouteSettings: {ThrottlingRateLimit: 4, ThrottlingBurstLimit: 6}
      RouteSettings:
        POST /line: {ThrottlingRateLimit: 20, ThrottlingBurstLimit: 50}
        POST /discord: {ThrottlingRateLimit: 20, ThrottlingBurstLimit: 50}
        GET /avatars/{name}: {ThrottlingRateLimit: 20, ThrottlingBurstLimit: 50}
        GET /audio/{scope}/{name}: {ThrottlingRateLimit: 20, ThrottlingBurstLimit: 50}
        GET /shown/{scope}/{name}: {ThrottlingRateLimit: 20, ThrottlingBurstLimit: 50}

  Webhook:
    Type: AWS::Serverless::Function
    Properties:
      Description: Verifies, enqueues and acknowledges
      CodeUri: functions/webhook
      Handler: webhook.handler
      Role: !GetAtt WebhookRole.Arn
      Timeout: 10
      Environment:
        Variables:
          KODAMA_SECRETS: !Sub /kodama/${AWS::StackName}/webhook
      Events:
        Line:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: /line}
        Discord:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: /discord}
        Avatar:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/avatars/{name}"}
        Audio:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/audio/{scope}/{name}"}
        Picture:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/shown/{scope}/{name}"}

  Web:
    Type: AWS::Serverless::Function
    Condition: HasPages
    Metadata:
      BuildMethod: makefile
      ContextPath: !Sub layers/common/${Architecture}
      WorkingDirectory: .
    Properties:
      Description: Serves the pages to people who have signed in
      CodeUri: functions/web
      Handler: web.handler
      Role: !GetAtt WebRole.Arn
      Timeout: 20
      Environment:
        Variables:
          KODAMA_WAKES_ONLY: summarize
      Events:
        # One route, so that all page traffic shares one throttle.
        Pages:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: ANY, Path: "/web/{proxy+}"}

  Reply:
    Type: AWS::Serverless::Function
    Properties:
      Description: Does the next piece of work in a conversation
      CodeUri: functions/reply
      Handler: reply.handler
      Role: !GetAtt ReplyRole.Arn
      Timeout: 90
      Environment:
        Variables:
          # Not a global: the API refers to the webhook, so the webhook can't refer to the API.
          KODAMA_PUBLIC_URL: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt Queue.Arn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig:
              MaximumConcurrency: !Ref ReplyConcurrency

  Summarize:
    Type: AWS::Serverless::Function
    Properties:
      Description: Imports, exports, summaries, indexes and sweeps, in pieces
      CodeUri: functions/summarize
      Handler: summarize.handler
      Role: !GetAtt SummarizeRole.Arn
      Timeout: 600
      # An import waits on disk while it is checked, beside any zips that were inside its own.
      EphemeralStorage: {Size: 3072}
      # Lambda would otherwise retry for six hours, and pile late runs on top of the next ones.
      EventInvokeConfig: {MaximumRetryAttempts: 1, MaximumEventAgeInSeconds: 1800}
      # A worker wakes the next, and Lambda would cut that chain at 16. It ends when no untried piece is left.
      RecursiveLoop: Allow
      Environment:
        Variables:
          KODAMA_PUBLIC_URL: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
      Events:
        Hourly:
          Type: Schedule
          Properties: {Schedule: "cron(0 * * * ? *)", Input: '{"job": "hourly"}'}
        Daily:
          Type: Schedule
          Properties: {Schedule: "cron(15 18 * * ? *)", Input: '{"job": "daily"}'}
        Requested:
          Type: EventBridgeRule
          Properties:
            Pattern:
              source: [kodama]
              detail-type: [summarize]
              # Every stack in the account shares the default bus.
              resources: [!GetAtt Queue.Arn]

  Research:
    Type: AWS::Serverless::Function
    Properties:
      Description: One tick of the characters' inner lives
      CodeUri: functions/research
      Handler: research.handler
      Role: !GetAtt ResearchRole.Arn
      Timeout: 600
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 900}
      RecursiveLoop: Allow
      Environment:
        Variables:
          # It reads what strangers wrote, so its role lets it wake no other function.
          KODAMA_WAKES_ONLY: research
          KODAMA_PUBLIC_URL: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
      Events:
        Hourly:
          Type: Schedule
          Properties: {Schedule: "cron(30 * * * ? *)", Input: '{"job": "hourly"}'}
        Requested:
          Type: EventBridgeRule
          Properties:
            Pattern:
              source: [kodama]
              detail-type: [research]
              resources: [!GetAtt Queue.Arn]

  # Queue and schedules

  Queue:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      FifoQueue: true
      # Scheduler can't give a deduplication id.
      ContentBasedDeduplication: true
      SqsManagedSseEnabled: true
      # Six times the reply function's timeout, as AWS advises.
      VisibilityTimeout: 540
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt DeadLetters.Arn
        maxReceiveCount: 4

  DeadLetters:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      FifoQueue: true
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  Schedules:
    Type: AWS::Scheduler::ScheduleGroup

  # Data. Both outlive a deleted stack.

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      VersioningConfiguration: {Status: Enabled}
      # The pages send a file to import straight here. Its signed form is what lets it in, and not this rule.
      CorsConfiguration:
        CorsRules:
          - AllowedMethods: [POST]
            AllowedOrigins:
              # Naming our own API would be circular: it refers to the functions, and they to the bucket.
              - !Sub https://*.execute-api.${AWS::Region}.${AWS::URLSuffix}
              # `kodama console`
              - http://127.0.0.1:*
              - http://localhost:*
            MaxAge: 3600
      LifecycleConfiguration:
        Rules:
          - Id: old-indexes
            Status: Enabled
            Prefix: indexes/
            NoncurrentVersionExpiration: {NoncurrentDays: 1}
          - Id: old-access-copies
            Status: Enabled
            Prefix: access/
            NoncurrentVersionExpiration: {NoncurrentDays: 1}
          - Id: exports
            Status: Enabled
            Prefix: exports/
            ExpirationInDays: 1
            NoncurrentVersionExpiration: {NoncurrentDays: 1}
          # The hourly job removes these sooner. This is for when it fails.
          - Id: audio
            Status: Enabled
            Prefix: audio/
            ExpirationInDays: 1
            NoncurrentVersionExpiration: {NoncurrentDays: 1}
          - Id: pictures
            Status: Enabled
            Prefix: shown/
            ExpirationInDays: 1
            NoncurrentVersionExpiration: {NoncurrentDays: 1}
          # An import removes its own, and the hourly job those that nobody confirmed.
          - Id: uploads
            Status: Enabled
            Prefix: uploads/
            ExpirationInDays: 2
            NoncurrentVersionExpiration: {NoncurrentDays: 1}
          # Only what has been replayed: a turn that is still waiting is the only copy.
          - Id: replayed-turns
            Status: Enabled
            Prefix: waiting/
            NoncurrentVersionExpiration: {NoncurrentDays: 1}
          - Id: leftovers
            Status: Enabled
            ExpiredObjectDeleteMarker: true
            AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: OnlyOverTls
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition:
              Bool: {aws:SecureTransport: "false"}

  # Logs and the alarm

  Logs:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: 30

  AlarmTopic:
    Type: AWS::SNS::Topic
    Condition: HasAlarmEmail
    Properties:
      Subscription:
        - {Protocol: email, Endpoint: !Ref AlarmEmail}

  # It costs $0.10 a month, so there is none with no address to write to. The daily check tells the owner in the chat.
  DeadLetterAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasAlarmEmail
    Properties:
      AlarmDescription: !Sub A message could not be answered. Run `kodama --stack ${AWS::StackName} dlq list`.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - {Name: QueueName, Value: !GetAtt DeadLetters.QueueName}
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  # Permissions. The roles are written out because SAM's own would allow every queue and log group.

  EveryFunctionPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [logs:CreateLogStream, logs:PutLogEvents]
            Resource: !GetAtt Logs.Arn
          - Effect: Allow
            Action: sqs:SendMessage
            Resource: !GetAtt Queue.Arn

  DataPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ssm:GetParameters
            Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/kodama/${AWS::StackName}/services
          - Effect: Allow
            Action:
              - dynamodb:GetItem
              - dynamodb:BatchGetItem
              - dynamodb:Query
              - dynamodb:PutItem
              - dynamodb:UpdateItem
              - dynamodb:DeleteItem
              - dynamodb:BatchWriteItem
              - dynamodb:ConditionCheckItem
            Resource: !GetAtt Table.Arn
          - Effect: Allow
            Action: [s3:ListBucket, s3:ListBucketVersions]
            Resource: !GetAtt Bucket.Arn
          - Effect: Allow
            Action: [s3:GetObject, s3:GetObjectVersion]
            Resource: !Sub ${Bucket.Arn}/*
          # Personas and prompts are the owner's to edit, so only the roles of reply and web add them.
          - Effect: Allow
            Action: [s3:PutObject, s3:DeleteObject, s3:DeleteObjectVersion]
            Resource:
              - !Sub ${Bucket.Arn}/access/*
              - !Sub ${Bucket.Arn}/indexes/*
              - !Sub ${Bucket.Arn}/missions/*
              - !Sub ${Bucket.Arn}/vaults/*
              - !Sub ${Bucket.Arn}/waiting/*

  # Summarize packs exports. Reply purges them when something is forgotten, unfinished uploads included.
  ExportsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: s3:ListBucketMultipartUploads
            Resource: !GetAtt Bucket.Arn
          - Effect: Allow
            Action: [s3:DeleteObject, s3:DeleteObjectVersion, s3:AbortMultipartUpload]
            Resource: !Sub ${Bucket.Arn}/exports/*

  # Reply keeps a file that is sent to be imported, and summarize imports it.
  UploadsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:PutObject, s3:DeleteObject, s3:DeleteObjectVersion]
            Resource: !Sub ${Bucket.Arn}/uploads/*

  # The audio of spoken replies goes when it is forgotten or expires.
  AudioRemovalPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:DeleteObject, s3:DeleteObjectVersion]
            Resource: !Sub ${Bucket.Arn}/audio/*

  # A kept photo goes when it is forgotten or erased, and a link to one when it expires.
  PhotoRemovalPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:DeleteObject, s3:DeleteObjectVersion]
            Resource:
              - !Sub ${Bucket.Arn}/album/*
              - !Sub ${Bucket.Arn}/shown/*

  PlanningPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action:
              - scheduler:CreateSchedule
              - scheduler:GetSchedule
              - scheduler:UpdateSchedule
              - scheduler:DeleteSchedule
            Resource: !Sub arn:${AWS::Partition}:scheduler:${AWS::Region}:${AWS::AccountId}:schedule/${Schedules}/*
          # IAM can't narrow a listing to one group.
          - Effect: Allow
            Action: scheduler:ListSchedules
            Resource: "*"
          - Effect: Allow
            Action: iam:PassRole
            Resource: !GetAtt SchedulerRole.Arn
            Condition:
              StringEquals: {iam:PassedToService: scheduler.amazonaws.com}
          - Effect: Allow
            Action: events:PutEvents
            Resource: !Sub arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/default

  # The models that `kodama setup` offers. Its first call, as the owner, makes any Marketplace subscription.
  BedrockPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasBedrock
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: bedrock:InvokeModel
            Resource:
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:project/default
              # A global profile also needs its model, both here and with no region.
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/global.openai.gpt-6-luna
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}::foundation-model/openai.gpt-6-luna
              - !Sub arn:${AWS::Partition}:bedrock:::foundation-model/openai.gpt-6-luna
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}::foundation-model/openai.gpt-oss-120b-1:0
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}::foundation-model/qwen.qwen3-235b-a22b-2507-v1:0
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}::foundation-model/amazon.titan-embed-text-v2:0

  WebhookRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns: [!Ref EveryFunctionPolicy]
      Policies:
        - PolicyName: webhook
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ssm:GetParameters
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/kodama/${AWS::StackName}/webhook
              - Effect: Allow
                Action: s3:GetObject
                Resource:
                  - !Sub ${Bucket.Arn}/personas/*/avatar.png
                  - !Sub ${Bucket.Arn}/audio/*
                  - !Sub ${Bucket.Arn}/album/*
                  - !Sub ${Bucket.Arn}/shown/*

  WebRole:
    Type: AWS::IAM::Role
    Condition: HasPages
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns:
        - !Ref EveryFunctionPolicy
        - !Ref DataPolicy
        - !If [HasBedrock, !Ref BedrockPolicy, !Ref AWS::NoValue]
        - !Ref ExportsPolicy
        - !Ref UploadsPolicy
        - !Ref AudioRemovalPolicy
        - !Ref PhotoRemovalPolicy
      Policies:
        - PolicyName: web
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              # The owner's editor. Old versions stay.
              - Effect: Allow
                Action: [s3:PutObject, s3:DeleteObject]
                Resource:
                  - !Sub ${Bucket.Arn}/personas/*
                  - !Sub ${Bucket.Arn}/prompts/*
              # Reminders.
              - Effect: Allow
                Action: [scheduler:CreateSchedule, scheduler:DeleteSchedule]
                Resource: !Sub arn:${AWS::Partition}:scheduler:${AWS::Region}:${AWS::AccountId}:schedule/${Schedules}/*
              - Effect: Allow
                Action: scheduler:ListSchedules
                Resource: "*"
              - Effect: Allow
                Action: iam:PassRole
                Resource: !GetAtt SchedulerRole.Arn
                Condition:
                  StringEquals: {iam:PassedToService: scheduler.amazonaws.com}
              - Effect: Allow
                Action: events:PutEvents
                Resource: !Sub arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/default
                Condition:
                  ForAllValues:StringEquals: {events:source: kodama, events:detail-type: summarize}
              # Forgetting a kept photo seals a copy, and the undo puts it back.
              - Effect: Allow
                Action: s3:PutObject
                Resource:
                  - !Sub ${Bucket.Arn}/album/*
                  - !Sub ${Bucket.Arn}/shown/*.sealed

  ReplyRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns:
        - !Ref EveryFunctionPolicy
        - !Ref DataPolicy
        - !If [HasBedrock, !Ref BedrockPolicy, !Ref AWS::NoValue]
        - !Ref ExportsPolicy
        - !Ref UploadsPolicy
        - !Ref AudioRemovalPolicy
        - !Ref PhotoRemovalPolicy
        - !Ref PlanningPolicy
      Policies:
        - PolicyName: reply
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:ChangeMessageVisibility, sqs:GetQueueAttributes]
                Resource: !GetAtt Queue.Arn
              # IAM can narrow this only to a pronunciation lexicon, and none is used.
              - Effect: Allow
                Action: polly:SynthesizeSpeech
                Resource: "*"
              - Effect: Allow
                Action: s3:PutObject
                Resource:
                  - !Sub ${Bucket.Arn}/audio/*
                  - !Sub ${Bucket.Arn}/album/*
                  - !Sub ${Bucket.Arn}/shown/*
              # The owner adds and removes characters in the chat. Old versions stay, and the past self is out of reach.
              - Effect: Allow
                Action: [s3:PutObject, s3:DeleteObject]
                Resource: !Sub ${Bucket.Arn}/personas/*
              - Effect: Deny
                Action: [s3:PutObject, s3:DeleteObject]
                Resource: !Sub ${Bucket.Arn}/personas/echo/*
              # Erasing a person also deletes their dead letters.
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:ChangeMessageVisibility, sqs:GetQueueAttributes]
                Resource: !GetAtt DeadLetters.Arn

  SummarizeRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns:
        - !Ref EveryFunctionPolicy
        - !Ref DataPolicy
        - !If [HasBedrock, !Ref BedrockPolicy, !Ref AWS::NoValue]
        - !Ref ExportsPolicy
        - !Ref UploadsPolicy
        - !Ref AudioRemovalPolicy
        - !Ref PhotoRemovalPolicy
        - !Ref PlanningPolicy
      Policies:
        - PolicyName: summarize
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: s3:PutObject
                Resource: !Sub ${Bucket.Arn}/exports/*
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:ChangeMessageVisibility, sqs:GetQueueAttributes]
                Resource: !GetAtt DeadLetters.Arn

  ResearchRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns:
        - !Ref EveryFunctionPolicy
        - !Ref DataPolicy
        - !If [HasBedrock, !Ref BedrockPolicy, !Ref AWS::NoValue]
      Policies:
        - PolicyName: research
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: events:PutEvents
                Resource: !Sub arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/default
                Condition:
                  ForAllValues:StringEquals: {events:source: kodama, events:detail-type: research}

  SchedulerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: scheduler.amazonaws.com}
            Condition:
              StringEquals: {aws:SourceAccount: !Ref AWS::AccountId}
      Policies:
        - PolicyName: scheduler
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt Queue.Arn

Outputs:
  LineWebhookUrl:
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/line
  DiscordWebhookUrl:
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/discord
  PublicUrl:
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  PagesUrl:
    Condition: HasPages
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/web/enter
  TableName:
    Value: !Ref Table
  BucketName:
    Value: !Ref Bucket
  LogGroup:
    Value: !Ref Logs
  WebhookFunction:
    Value: !Ref Webhook
  ReplyFunction:
    Value: !Ref Reply
  SummarizeFunction:
    Value: !Ref Summarize
  ResearchFunction:
    Value: !Ref Research
  WebFunction:
    Condition: HasPages
    Value: !Ref Web
  NextStep:
    Value: !Sub kodama --stack ${AWS::StackName} setup
