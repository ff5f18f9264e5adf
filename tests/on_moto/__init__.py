"""A backend for `LocalStack` whose six AWS services are moto's, reached through real boto3 clients."""
