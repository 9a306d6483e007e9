"""Creating, finding and deleting buckets."""

import re

from moto.s3.models import FakeBucket, S3Backend

from sandbox.aws.calls import Account, partition_of
from sandbox.aws.context import Context
from sandbox.aws.errors import AwsError
from sandbox.aws.markup import element, leaves, xml_response
from sandbox.aws.s3 import acl, checks, model, settings, tags, xml
from sandbox.aws.s3.access import open_bucket
from sandbox.aws.state import Bucket, Document
from sandbox.wire import Response

# As in December 2025: terraform-provider-aws issues 45566, 45684 and 46054.
REGIONS_WITHOUT_RESOURCE_TAGS = ("eusc-de-east-1",)
_RESERVED_PREFIXES = ("xn--", "sthree-", "amzn-s3-demo-")
_RESERVED_SUFFIXES = ("-s3alias", "--ol-s3", ".mrap", "--x-s3", "--table-s3")


def is_valid_name(name: str) -> bool:
    return (
        re.fullmatch(r"[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]", name) is not None
        and re.fullmatch(r"\d+(\.\d+){3}", name) is None
        and ".." not in name
        and not name.startswith(_RESERVED_PREFIXES)
        and not name.endswith(_RESERVED_SUFFIXES)
    )


def _arn(name: str, region: str) -> str:
    return f"arn:{partition_of(region)}:s3:::{name}"


def _region(endpoint: str, constraint: str | None) -> str:
    region = "eu-west-1" if constraint == "EU" else constraint or "us-east-1"
    if endpoint == "us-east-1":
        if constraint == "us-east-1" or not re.fullmatch(r"[a-z]{2}(-[a-z]+)+-\d", region):
            message = "The specified location-constraint is not valid"
            raise AwsError("InvalidLocationConstraint", message)
    elif region != endpoint:
        raise AwsError(
            "IllegalLocationConstraintException",
            f"The {constraint or 'unspecified'} location constraint is incompatible for the region "
            "specific endpoint this request was sent to.",
        )
    return region


def new_bucket(name: str, owner: Account, region: str, initial: dict[str, Document]) -> Bucket:
    # Not moto's create_bucket, which keeps names of its own and loads EventBridge.
    backend = S3Backend(partition_of(region), owner.id)
    contents = backend.buckets[name] = FakeBucket(name, owner.id, region)
    return Bucket(name, owner, region, backend, contents, initial)


def create_bucket(cx: Context) -> Response:
    name, request = cx.call.action.resource, cx.call.request
    if not is_valid_name(name):
        raise AwsError("InvalidBucketName", "The specified bucket is not valid.")
    sent = xml.parse(request.body or "<CreateBucketConfiguration/>", "CreateBucketConfiguration")
    constraint = sent.findtext("LocationConstraint")
    region = _region(cx.call.region, constraint)
    bucket_tags = tags.tags_in(sent)
    if bucket_tags and region in REGIONS_WITHOUT_RESOURCE_TAGS:
        raise AwsError("UnsupportedArgument", "The request contained an unsupported argument.")
    tags.check(cx, bucket_tags, [])
    if tags.has_duplicates(bucket_tags):
        raise AwsError("InternalError", "We encountered an internal error. Please try again.")
    ownership = request.headers.get("x-amz-object-ownership", "BucketOwnerEnforced")
    if ownership not in checks.OWNERSHIPS:
        raise AwsError("InvalidArgument", f"Invalid x-amz-object-ownership header: {ownership}")
    existing = cx.world.cloud.buckets.get(name)
    if existing and existing.owner != cx.account:
        raise AwsError("BucketAlreadyExists", "The requested bucket name is not available.")
    # us-east-1 answers 200 to a repeat, unless it carries tags.
    if existing and (bucket_tags or {region, existing.region} != {"us-east-1"}):
        message = (
            "Your previous request to create the named bucket succeeded and you already own it."
        )
        raise AwsError("BucketAlreadyOwnedByYou", message)
    if not existing:
        locked = request.headers.get("x-amz-bucket-object-lock-enabled", "").lower() == "true"
        bucket = new_bucket(
            name, cx.account, region, settings.initial(ownership, locked, bucket_tags)
        )
        if constraint == "EU":  # GetBucketLocation goes on giving this old name
            bucket.settings["location"] = Document(constraint)
        cx.write(cx.world.cloud.buckets, name, bucket)
    location = f"http://{name}.s3.amazonaws.com/" if constraint else f"/{name}"
    return Response(headers={"Location": location, "x-amz-bucket-arn": _arn(name, region)})


def head_bucket(cx: Context) -> Response:
    bucket = open_bucket(cx)
    headers = {
        "x-amz-bucket-region": bucket.region,
        "x-amz-bucket-arn": _arn(bucket.name, bucket.region),
        "x-amz-access-point-alias": "false",
    }
    return Response(headers=headers)


def get_bucket_location(cx: Context) -> Response:
    bucket = open_bucket(cx)
    region = bucket.settings.get("location", Document(bucket.region)).text
    return xml_response(xml.wrap("LocationConstraint", "" if region == "us-east-1" else region))


def delete_bucket(cx: Context) -> Response:
    bucket = open_bucket(cx)
    if bucket.contents.keys:
        raise AwsError("BucketNotEmpty", "The bucket you tried to delete is not empty")
    cx.write(cx.world.cloud.buckets, bucket.name, None)
    return Response(204)


def list_buckets(cx: Context) -> Response:
    query = cx.call.request.query
    if (region := query.get("bucket-region")) and region not in model.regions():
        raise AwsError("InvalidArgument", f"Argument value {region} is not a valid AWS Region")
    buckets = [
        bucket
        for name, bucket in cx.read_all(cx.world.cloud.buckets).items()
        if bucket.owner == cx.account
        and name.startswith(query.get("prefix", ""))
        and name > query.get("continuation-token", "")
        and query.get("bucket-region", bucket.region) == bucket.region
    ]
    page, more = cx.page(buckets, int(query.get("max-buckets", 10000)))
    members = [
        leaves(
            Name=bucket.name,
            CreationDate=bucket.contents.creation_date,
            BucketRegion=bucket.region,
            BucketArn=_arn(bucket.name, bucket.region),
        )
        for bucket in page
    ]
    listing = element("Buckets", *(element("Bucket", member) for member in members))
    rest = leaves(Prefix=query.get("prefix"), ContinuationToken=page[-1].name if more else None)
    owner = element("Owner", leaves(ID=acl.canonical_id(cx.account)))
    return xml_response(xml.wrap("ListAllMyBucketsResult", owner, listing, rest))
