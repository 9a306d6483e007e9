"""Key tags."""

from sandbox.aws.context import Context
from sandbox.aws.errors import AwsError
from sandbox.aws.kms.access import open_key, open_live_key, own_ring, paged
from sandbox.aws.protocol import invalid, required
from sandbox.wire import Json


def _is_system(key: str) -> bool:
    return key.lower().startswith("aws:")


def merged(cx: Context, existing: dict[str, str], sent: list[Json]) -> dict[str, str]:
    added = {tag.get("TagKey", ""): tag.get("TagValue", "") for tag in sent}
    if any(not 1 <= len(key) <= 128 or len(value) > 256 for key, value in added.items()):
        raise invalid(
            "Value at 'tags' must have keys of 1 to 128 and values of 0 to 256 characters"
        )
    if len(added) < len(sent):
        raise AwsError("TagException", "Duplicate tag keys")
    if not cx.backstage and any(map(_is_system, added)):
        raise AwsError("TagException", "Tags beginning with aws: are reserved")
    tags = existing | added
    if sum(not _is_system(key) for key in tags) > 50:
        raise AwsError("TagException", "Too many tags")
    return tags


def list_resource_tags(cx: Context) -> Json:
    tags = cx.read(own_ring(cx).tags, open_key(cx).id) or {}
    members = {key: {"TagKey": key, "TagValue": value} for key, value in tags.items()}
    return paged(cx, "Tags", members, 50, 50)


def tag_resource(cx: Context) -> None:
    key, tags = open_live_key(cx), own_ring(cx).tags
    cx.write(tags, key.id, merged(cx, tags[key.id], required(cx, "Tags")))


def untag_resource(cx: Context) -> None:
    key, tags, removed = open_live_key(cx), own_ring(cx).tags, required(cx, "TagKeys")
    if not cx.backstage and any(map(_is_system, removed)):
        raise AwsError("TagException", "Tags beginning with aws: are reserved")
    cx.write(tags, key.id, {k: v for k, v in tags[key.id].items() if k not in removed})
