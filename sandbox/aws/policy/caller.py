"""What a policy sees of the caller."""

from sandbox.aws.context import Context
from sandbox.aws.policy.evaluate import Access


def access_of(cx: Context, action: str, resource: str) -> Access:
    call, account = cx.call, cx.account
    context = {
        "aws:PrincipalAccount": account.id,
        "aws:PrincipalArn": call.principal,
        "aws:PrincipalIsAWSService": "false",
        "aws:RequestedRegion": call.region,
        "aws:SecureTransport": "true",
        "aws:SourceIp": "192.0.2.1",
        "kms:CallerAccount": account.id,
        "s3:TlsVersion": "1.3",
    }
    if account.in_organization:
        context["aws:PrincipalOrgID"] = cx.world.organization_id
    names = (f"arn:{call.partition}:iam::{account.id}:root", call.principal)
    return Access(names, action, resource, context)
