AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: What benchmarks/cold_start.py compares with. It is built, and never deployed

Parameters:
  Architecture:
    Type: String
    Default: x86_64

Globals:
  Function:
    Runtime: python3.13
    Architectures: [!Ref Architecture]

Resources:
  Textbook:
    Type: AWS::Serverless::Function
    Properties: {CodeUri: textbook, Handler: webhook.handler}

  Sdks:
    Type: AWS::Serverless::Function
    Properties: {CodeUri: sdks, Handler: sdks.handler}
