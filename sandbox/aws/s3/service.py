"""Routes a path-style S3 request to its operation."""

from collections.abc import Callable

from sandbox.aws.calls import Action
from sandbox.aws.context import Context
from sandbox.aws.errors import AwsError, not_modelled
from sandbox.aws.markup import element, leaves, xml_response
from sandbox.aws.s3 import acl, buckets, objects, resource_tags
from sandbox.aws.s3.listed import LISTED
from sandbox.aws.s3.settings import SETTINGS
from sandbox.wire import Request, Response

Handler = Callable[[Context], Response]

# By what the path names, the method, and the query members that select the operation, sorted.
_ROUTES: dict[tuple[str, str, str], tuple[str, Handler]] = {
    ("service", "GET", ""): ("ListBuckets", buckets.list_buckets),
    ("bucket", "PUT", ""): ("CreateBucket", buckets.create_bucket),
    ("bucket", "HEAD", ""): ("HeadBucket", buckets.head_bucket),
    ("bucket", "DELETE", ""): ("DeleteBucket", buckets.delete_bucket),
    ("bucket", "GET", "location"): ("GetBucketLocation", buckets.get_bucket_location),
    ("bucket", "GET", "acl"): ("GetBucketAcl", acl.get_bucket_acl),
    ("bucket", "PUT", "acl"): ("PutBucketAcl", acl.put_bucket_acl),
    ("tags", "GET", ""): ("ListTagsForResource", resource_tags.list_tags_for_resource),
    ("tags", "POST", ""): ("TagResource", resource_tags.tag_resource),
    ("tags", "DELETE", "tagKeys"): ("UntagResource", resource_tags.untag_resource),
    ("bucket", "GET", "versions"): ("ListObjectVersions", objects.list_object_versions),
    ("bucket", "GET", "uploads"): ("ListMultipartUploads", objects.list_multipart_uploads),
    ("bucket", "POST", "delete"): ("DeleteObjects", objects.delete_objects),
    ("object", "PUT", ""): ("PutObject", objects.put_object),
    ("object", "DELETE", ""): ("DeleteObject", objects.delete_object),
    ("object", "PUT", "legal-hold"): ("PutObjectLegalHold", objects.put_object_legal_hold),
    ("object", "POST", "uploads"): ("CreateMultipartUpload", objects.create_multipart_upload),
    ("object", "DELETE", "uploadId"): ("AbortMultipartUpload", objects.abort_multipart_upload),
}
for _setting in SETTINGS:
    _ROUTES["bucket", "GET", _setting.query] = (f"Get{_setting.name}", _setting.get)
    _ROUTES["bucket", "PUT", _setting.query] = (f"Put{_setting.name}", _setting.put)
    if _setting.delete_operation:
        _ROUTES["bucket", "DELETE", _setting.query] = (_setting.delete_operation, _setting.delete)
for _listed in LISTED:
    _by_id = "&".join(sorted((_listed.query, "id")))
    _ROUTES["bucket", "GET", _listed.query] = (f"ListBucket{_listed.root}s", _listed.list)
    _ROUTES["bucket", "GET", _by_id] = (f"GetBucket{_listed.root}", _listed.get)
    _ROUTES["bucket", "PUT", _by_id] = (f"PutBucket{_listed.root}", _listed.put)
    _ROUTES["bucket", "DELETE", _by_id] = (f"DeleteBucket{_listed.root}", _listed.delete)
_HANDLERS = dict(_ROUTES.values())

# Any other member selects an operation, so an unknown one is never taken for CreateBucket.
_ARGUMENTS = {
    "bucket-region",
    "continuation-token",
    "encoding-type",
    "key-marker",
    "max-buckets",
    "max-keys",
    "max-uploads",
    "prefix",
    "upload-id-marker",
    "version-id-marker",
    "versionId",
    "x-id",
}


class S3:
    operations = _HANDLERS.keys()

    def parse(self, request: Request) -> Action:
        bucket, _, key = request.path[1:].partition("/")
        level = "object" if key else "bucket" if bucket else "service"
        if (tagged := resource_tags.bucket_named(request)) is not None:
            bucket, level = tagged, "tags"
        selector = "&".join(sorted(request.query.keys() - _ARGUMENTS))
        route = _ROUTES.get((level, request.method, selector))
        if "x-amz-copy-source" in request.headers:
            route = None
        write = request.method not in ("GET", "HEAD")
        params = {
            "body": request.body.decode(errors="replace"),
            "expectedBucketOwner": request.headers.get("x-amz-expected-bucket-owner"),
            "objectOwnership": request.headers.get("x-amz-object-ownership"),
            "objectLockEnabled": request.headers.get("x-amz-bucket-object-lock-enabled"),
        }
        operation = route[0] if route else f"{request.method} {level}?{selector}"
        exclusive = write and level in ("bucket", "tags") and operation != "DeleteObjects"
        return Action(operation, bucket, write, params, exclusive)

    def run(self, cx: Context) -> Response:
        operation = cx.call.action.operation
        if operation not in _HANDLERS:
            raise not_modelled(operation)
        return _HANDLERS[operation](cx)

    def refuse(self, error: AwsError, request_id: str) -> Response:
        ids = leaves(RequestId=request_id, HostId="sandbox")
        body = element("Error", leaves(Code=error.code, Message=error.message), ids)
        return xml_response(body, error.status("s3"), error.headers)
